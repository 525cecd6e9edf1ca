#include <set>
#include <unordered_map>

#include "base/format.hpp"
#include "base/path.hpp"
#include "cli/commands.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

using Entries = std::unordered_map<std::string_view, const Entry*>;

std::string explain(const Entry& entry) {
  switch (entry.reason) {
    case Reason::tests:
      return "which came with --tests";
    case Reason::data:
      return "which came with --data";
    case Reason::kernels:
      return "which came with --kernels";
    case Reason::lib:
      return "which came with --lib";
    case Reason::needed:
      return "needed by " + entry.cause;
    case Reason::interpreter:
      return "the loader of " + entry.cause;
    case Reason::glibc:
      return "packed with glibc, for " + entry.cause;
    case Reason::locale:
      return "a locale or character set, for " + entry.cause;
    case Reason::loader:
      return "which is kpack's own, to start the packed programs or to ask the driver";
    case Reason::companion:
      return "opened at run time by " + entry.cause;
    case Reason::traced:
      return "opened under --trace by " + entry.cause;
    case Reason::licence:
      return "the licence of " + entry.cause;
    case Reason::project:
      return "which lies in the project's tree";
    case Reason::tool:
      return entry.cause.empty() ? "which a test's command names"
                                 : "which goes with " + entry.cause;
    case Reason::python:
      return "which is part of the tests' Python, or of a distribution that they need";
    case Reason::folder:
      break;
  }
  return "which holds other files";
}

void print_chain(const Entry& start, const Entries& entries) {
  print_line(start.kind == EntryKind::link ? sformat("{} -> {}", start.path, start.target)
                                           : start.path);
  const Entry* entry = &start;
  // A forged bundle's chain may be circular.
  for (std::set<const Entry*> seen; entry != nullptr && seen.insert(entry).second;) {
    print_line("  " + explain(*entry));
    const auto cause = entries.find(entry->cause);
    entry = cause != entries.end() ? cause->second : nullptr;
  }
}

bool is_named(const Entry& entry, const std::string& name) {
  const std::string path = "/" + entry.path;
  return path.ends_with(name.starts_with('/') ? name : "/" + name);
}

// "libcublasLt" and "cublasLt" both stand for libcublasLt.so.13.
bool resembles(const Entry& entry, const std::string& name) {
  const std::string own = name_of(entry.path);
  return own.starts_with(name) || own.starts_with("lib" + name) || matches_glob(name, own);
}

}  // namespace

void why_command(const Bundle& bundle, const std::string& name) {
  Entries entries;
  for (const Entry& entry : bundle.index().entries) entries[entry.path] = &entry;

  bool found = false;
  for (const HostNeed& need : bundle.manifest().host_needs) {
    if (!need.name.starts_with(name) && name_of(need.name) != name) continue;
    print_line(
        sformat("{} is not packed: the target supplies it, for {}", need.name, need.needed_by));
    if (need.name == name) return;
    found = true;
  }
  for (const auto matches : {is_named, resembles}) {
    bool matched = false;
    for (const Entry& entry : bundle.index().entries) {
      if (entry.reason == Reason::folder || !matches(entry, name)) continue;
      print_chain(entry, entries);
      matched = true;
    }
    if (matched) return;
  }
  if (found) return;
  throw Error(sformat("{} holds no file named {}", bundle.file().name(), name),
              "kpack inspect --json lists every file");
}

}  // namespace kpack
