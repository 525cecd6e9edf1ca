#include "cli/check.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/layout.hpp"
#include "model/vendor_packing.hpp"
#include "process/mount_namespace.hpp"
#include "report/terminal.hpp"
#include "sources/cmake/build_tree.hpp"
#include "trace/tracer.hpp"

namespace kpack {
namespace {

// Without these, the host's own programs could not run.
bool is_of_the_system(const std::string& folder) {
  return matches_any(
      {"/", "/tmp", "/var", "/var/tmp", "/usr", "/usr/local", "/etc", "/etc/*", "/bin", "/usr/bin",
       "/usr/share", "/lib", "/lib64", "/usr/lib", "/usr/lib64", "*/lib/*-linux-gnu"},
      folder);
}

std::set<std::string> project_folders(const Options& options, const Sources& sources) {
  std::set<std::string> folders(sources.source_folders.begin(), sources.source_folders.end());
  for (const Root& root : sources.roots) {
    if (root.kind == Root::Kind::imported) continue;
    const std::string folder =
        is_folder(root.path) ? real_path(root.path) : parent_of(real_path(root.path));
    folders.insert(folder);
    // The tests may reach further into the project than they were packed with.
    if (const auto tree = BuildTree::around(folder))
      folders.insert({tree->folder, try_real_path(tree->source()).value_or("/")});
  }
  if (!options.config_path.empty()) folders.insert(parent_of(real_path(options.config_path)));
  for (std::string folder = sources.top; folder.size() > 1; folder = parent_of(folder)) {
    if (status_of(join_path(folder, ".git"))) folders.insert(folder);
  }
  return folders;
}

Strings folders_to_hide(const Options& options, const PlannedBundle& planned) {
  std::set<std::string> folders = project_folders(options, planned.sources);
  for (const Item& item : planned.plan.items) {
    if (item.entry.kind != EntryKind::library || !is_within(item.entry.path, layout::system))
      continue;
    const std::string folder = parent_of(item.source.path);
    if (is_within(folder, "/usr/lib") || is_within(folder, "/usr/lib64") ||
        is_within(folder, "/lib64") || is_within(folder, "/lib"))
      continue;
    folders.insert(is_toolkit_folder(parent_of(folder)) ? parent_of(folder) : folder);
  }
  Strings outermost;
  for (const auto& folder : folders) {
    const auto holds_it = [&](const auto& other) { return is_within(folder, other); };
    if (!is_of_the_system(folder) && std::ranges::none_of(outermost, holds_it))
      outermost.push_back(folder);
  }
  return outermost;
}

// Where no folder can be hidden, the run is watched for opening anything in those folders.
Ending run_watched(const Command& command, const Strings& hidden, const Strings& kept) {
  Trace trace = trace_opens(command, 0, Streams::ours);
  Strings used;
  for (const auto& [program, paths] : trace.opened) {
    for (const auto& path : paths) {
      const auto holds_it = [&](const auto& folder) { return is_within(real_path(path), folder); };
      if (std::ranges::any_of(hidden, holds_it) && std::ranges::none_of(kept, holds_it))
        used.push_back(shown_path(path));
    }
  }
  if (used.empty()) return trace.ending;
  throw Error("the bundle is not self-contained: its tests opened " + some_of(used),
              "add those with --data or --lib");
}

}  // namespace

void check_bundle(const Options& options, const PlannedBundle& planned) {
  const ScratchFolder scratch(Environment::inherited().get("TMPDIR").value_or("/var/tmp"));
  const std::string folder = real_path(scratch.path());
  const std::string bundle = real_path(options.output);
  const Strings hidden = folders_to_hide(options, planned);
  MountPlan mounts{{}, {folder}, join_path(folder, "mount")};
  for (const auto& path : hidden) mounts.mounts.push_back({"", path});
  make_folder(mounts.staging);
  const auto space = MountNamespace::make(mounts);

  // The bundle may lie in what is hidden.
  const Fd file = Fd::open(bundle);
  fcntl(file.get(), F_SETFD, 0);
  Command command{{sformat("/proc/self/fd/{}", file.get()), "-q", "--allow-no-gpu"},
                  Environment::inherited(),
                  folder};
  command.environment.set("KPACK_CACHE_DIR", join_path(folder, "cache"));
  Strings shown;
  for (const auto& path : hidden) shown.push_back(shown_path(path));
  print_line(sformat("checking it with {} {}", some_of(shown),
                     space ? "hidden" : "watched, as no mount namespace is allowed here"));
  if (space) {
    command.namespaces = space->descriptors();
  } else {
    command.environment.set("LSAN_OPTIONS", "detect_leaks=0");
  }
  const Ending ending =
      space ? run_attached(command) : run_watched(command, hidden, {folder, bundle});
  if (ending.exited_with(0)) return print_line("the check passed");
  if (ending.exited_with(exit_code::nothing_ran))
    return print_warning("every test was skipped, so the check shows only that they start");
  throw Error(sformat("the check failed: {} {}", options.output, ending.describe()),
              "if the tests pass in place, add what they lack with --data, --lib or --trace");
}

}  // namespace kpack
