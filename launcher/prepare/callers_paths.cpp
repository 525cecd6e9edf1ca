#include "prepare/callers_paths.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "cache/written_files.hpp"
#include "frameworks/framework.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

// Whether the packed `path` is a file with `suffix`, or a folder that has one.
bool holds_code(const std::string& path, std::string_view suffix) {
  if (!is_folder(path) || read_link(path)) return path.ends_with(suffix);
  return std::ranges::any_of(try_list_folder(path), [&](const auto& name) {
    return holds_code(join_path(path, name), suffix);
  });
}

void copy_file_to(const std::string& from, const std::string& to) {
  make_folders(parent_of(to));
  AtomicFile copy(to, 0666);
  copy.file().write(MappedFile(Fd::open(from)).bytes());
  copy.commit();
}

// The words of the command line that reach the framework of `suite`.
Strings words_for(const Suite& suite, const LauncherOptions& options) {
  const Strings& command = options.exec_command;
  Strings words = options.policy.forwarded_flags;
  words.insert(words.end(), options.policy.arguments.begin(), options.policy.arguments.end());
  const auto start = std::ranges::find_if(
      command, [&](const auto& word) { return word == suite.framework || contains(word, "::"); });
  if (start != command.end()) words.insert(words.end(), start + 1, command.end());
  return words;
}

}  // namespace

CallersPaths::CallersPaths(const Manifest& manifest, const Workspace& workspace,
                           const LauncherOptions& options, const Relocator& to_old,
                           const Relocator& to_new)
    : run_folder_(workspace.run_folder()) {
  for (const Suite& suite : manifest.suites) {
    const CommandLineHooks* hooks = framework_named(suite.framework).hooks;
    if (hooks == nullptr) continue;
    const std::string folder = to_old.apply(
        replace_all(suite.setup.folder, "${KPACK_ROOT}", workspace.path_of(layout::root)));
    for (const auto& path :
         hooks->relative_paths(words_for(suite, options), manifest, Environment::inherited()))
      add(folder, normal_path(path), hooks->test_file_suffix, to_new);
  }
}

// Follows `path` from the suite's `folder`, as far as the run's tree has it.
void CallersPaths::add(const std::string& folder, const std::string& path,
                       std::string_view code_suffix, const Relocator& to_new) {
  if (path.empty() || path == ".") {
    print_warning(sformat(". is the bundle's own folder to the tests; for yours, write {}",
                          shell_quote(absolute_path(""))));
  }
  std::string so_far;
  for (const auto& name : split(path, "/")) {
    so_far = join_path(so_far, name);
    const std::string seen = normal_path(join_path(folder, so_far));
    if (is_within(folder, seen)) continue;
    const std::string callers = normal_path(absolute_path(so_far));
    const std::string packed = to_new.apply(seen);
    const bool is_in_tree = packed != seen || is_within(seen, folder);
    const auto status = is_in_tree ? link_status_of(packed) : std::nullopt;
    if (!status || is_placeholder(*status)) {
      mappings_[seen] = callers;
      return;
    }
    if (so_far != path || holds_code(packed, code_suffix)) continue;
    // Other tests may read a packed folder, and must not get the caller's in its place.
    if (is_file(callers) && callers != seen) {
      mappings_[seen] = callers;
    } else if (packed_.emplace(packed, callers).second && is_folder(callers) && callers != seen) {
      print_warning(
          sformat("the tests read the bundle's own {0}; for them to read yours, write {1}", path,
                  shell_quote(callers)));
    }
  }
}

void CallersPaths::copy_back(const Index& index, std::int64_t since) const {
  for (const auto& [packed, callers] : packed_) {
    const std::string top = relative_path(packed, run_folder_);
    WrittenFiles written(run_folder_, {top}, {}, index, since);
    for (const WrittenFile& file : written.look()) {
      if (S_ISREG(file.status.st_mode))
        copy_file_to(written.path_of(file.entry), callers + file.entry.substr(top.size()));
    }
  }
}

}  // namespace kpack
