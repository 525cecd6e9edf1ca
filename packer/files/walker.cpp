#include "files/walker.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "gpu/driver.hpp"
#include "sources/pytest/python_uses.hpp"

namespace kpack {
namespace {

// A link to one of these means the target's own.
bool is_of_the_kernel(std::string_view path) {
  return (is_within(path, "/dev") && !is_within(path, "/dev/shm")) || is_within(path, "/proc") ||
         is_within(path, "/sys");
}

}  // namespace

Walker::Walker(const PackOptions& options, FileSet& contents, ElfFiles& elf_files, Notes& notes)
    : options_(options),
      contents_(contents),
      elf_files_(elf_files),
      notes_(notes),
      output_(try_real_path(options.output).value_or("")) {}

void Walker::add(const std::string& typed, const std::string& destination, Reason reason) {
  const Node node{real_path(typed), destination, normal_path(typed), reason,
                  real_path(parent_of(absolute_path(typed)))};
  if (is_folder(node.source)) return add_folder(node);
  if (is_file(node.source)) return add_file(node);
  throw Error(sformat("{} is neither a file nor a folder", typed), "name one that is");
}

void Walker::finish() {
  for (; !links_.empty(); links_.pop_front()) add_link(links_.front());
}

void Walker::warn_of_unused_patterns() {
  for (const auto& pattern : options_.excludes) {
    if (used_patterns_.contains(pattern)) continue;
    notes_.warnings.push_back(
        sformat("--exclude {} matches no file among the tests, data and kernels; for a library, "
                "use --host-lib",
                shell_quote(pattern)));
  }
}

void Walker::add_folder(const Node& folder) {
  contents_.add_folder(folder.destination, {folder.reason}, folder.source);
  for (const auto& name : list_folder(folder.source)) {
    add_child({join_path(folder.source, name), join_path(folder.destination, name),
               normal_path(join_path(folder.typed, name)), folder.reason, folder.source,
               folder.behind_link});
  }
}

void Walker::add_child(const Node& node) {
  if (is_excluded(node)) {
    omitted_.insert(node.source);
    return;
  }
  if (node.reason == Reason::project && passed_over_.contains(node.source)) return;
  const auto status = link_status_of(node.source);
  if (!status) throw os_error("read", node.typed);
  const std::string name = name_of(node.source);
  if (name == ".git" || (name == "CMakeFiles" && S_ISDIR(status->st_mode))) {
    return leave_out(node, "");
  }
  if (S_ISDIR(status->st_mode) && node.reason != Reason::data && is_python_clutter(node.source)) {
    return name == "__pycache__" || name.ends_with("_cache")
               ? void()
               : leave_out(node, "a Python environment");
  }
  if (S_ISLNK(status->st_mode)) return links_.push_back(node);

  // A link to a folder above the tests leads back to them.
  const auto place = contents_.place_of(node.source);
  if (place && node.behind_link) return link_to(node, *place);
  if (S_ISDIR(status->st_mode)) return add_folder(node);
  if (S_ISREG(status->st_mode)) return add_file(node);
  leave_out(node, "not a regular file");
}

void Walker::add_file(const Node& node) {
  // What --data names again among the tests stays what it was.
  const Item* there = contents_.find(node.destination);
  if (there != nullptr && there->source.path == node.source) return;
  const auto& before = options_.traced.there_before;
  if (!before.empty() && !before.contains(node.source))
    return static_cast<void>(omitted_.insert(node.source));
  const bool among_tests = node.reason == Reason::tests;
  FileInfo facts = examine_file(node.source, among_tests, elf_files_);
  // An earlier bundle is left out silently, so that packing again gives the same as the first time.
  if (node.source == output_) {
    if (facts.is_bundle) return static_cast<void>(omitted_.insert(node.source));
    throw Error(sformat("the output {} is one of the files to pack", options_.output),
                "choose another name with -o, or leave that file out with --exclude");
  }
  if (facts.is_bundle && among_tests) return leave_out(node, "a bundle");
  if (facts.kind == EntryKind::library) {
    for (const auto& name : {name_of(node.destination), facts.elf->soname}) {
      if (is_driver_library(name)) return leave_out(node, "the GPU driver");
      if (matches_any(options_.host_libraries, name)) {
        left_to_host_.push_back(name);
        return leave_out(node, "--host-lib");
      }
    }
  }
  contents_.add_file(node.destination, node.source, facts.kind, {node.reason});
  if (facts.elf != nullptr || facts.can_run() || !facts.obstacle.empty()) {
    facts.folder = node.folder;
    facts_[node.destination] = std::move(facts);
  }
}

void Walker::add_link(const Node& link) {
  const std::string text = read_link(link.source).value_or("");
  const auto real = try_real_path(elf_files_.sysroot().resolve(link.source));
  if (!real || is_of_the_kernel(*real) || is_of_the_kernel(text)) {
    if (!real) {
      notes_.warnings.push_back(
          sformat("{} is a link to {}, which is not there", link.typed, text));
    }
    return contents_.add_link(link.destination, text, {link.reason});
  }
  if (const auto place = contents_.place_of(*real)) return link_to(link, *place);
  // As a link to compile_commands.json, or to the build folder of another configuration.
  if (link.reason == Reason::project && passed_over_.contains(*real) &&
      (is_folder(*real) || name_of(*real) == "compile_commands.json"))
    return;
  for (std::string path = *real; path.size() > 1; path = parent_of(path)) {
    if (omitted_.contains(path)) return leave_out(link, "a link to what is left out");
  }

  const Node target{*real, link.destination, link.typed, link.reason, link.folder, true};
  if (is_folder(*real)) return add_folder(target);
  if (is_file(*real)) return add_file(target);
  leave_out(link, "not a regular file");
}

void Walker::link_to(const Node& node, const std::string& place) {
  contents_.add_link(node.destination, relative_path(place, parent_of(node.destination)),
                     {node.reason});
}

bool Walker::is_excluded(const Node& node) {
  const Strings spellings{name_of(node.destination), layout::inner_path(node.destination),
                          node.typed};
  bool excluded = false;
  for (const auto& pattern : options_.excludes) {
    const std::string glob = normal_path(pattern);
    for (const auto& spelling : spellings) {
      // "**/name" means a name at any depth, the top included.
      if (!matches_glob(glob, glob.starts_with("**/") ? "/" + spelling : spelling)) continue;
      used_patterns_.insert(pattern);
      excluded = true;
    }
  }
  return excluded;
}

void Walker::leave_out(const Node& node, std::string_view why) {
  omitted_.insert(node.source);
  notes_.left_out.push_back(why.empty() ? node.typed : sformat("{} ({})", node.typed, why));
}

}  // namespace kpack
