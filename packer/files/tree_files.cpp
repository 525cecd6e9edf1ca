#include "files/tree_files.hpp"

#include <sys/stat.h>

#include <fcntl.h>
#include <algorithm>
#include <map>

#include "base/files.hpp"
#include "base/path.hpp"
#include "base/path_in_text.hpp"
#include "base/relocator.hpp"
#include "model/file_info.hpp"
#include "sources/cmake/generated.hpp"
#include "sources/loose/loose_sources.hpp"
#include "sources/pytest/python_uses.hpp"

namespace kpack {
namespace {

constexpr off_t longest_script = 100'000;

bool is_of_the_build(const std::string& name) {
  return matches_any({"*.o",
                      "*.obj",
                      "*.a",
                      "*.d",
                      "*.[gp]ch",
                      "*.gcno",
                      "*.gcda",
                      "*.dwo",
                      "*.mod",
                      "*.ninja",
                      ".ninja_*",
                      "Makefile",
                      "CMakeCache.txt",
                      "CMakeLists.txt",
                      "CTestTestfile.cmake",
                      "cmake_install.cmake",
                      "*_include.cmake",
                      "*]_tests.cmake",
                      "compile_commands.json",
                      "install_manifest.txt",
                      "DartConfiguration.tcl",
                      "CPack*Config.cmake",
                      "kpack.toml",
                      "*.pc"},
                     name);
}

bool is_named_as_data(const std::string& folder) {
  return matches_any({"*data", "*inputs", "*resources", "*fixtures", "*assets", "*golden*",
                      "*expected*", "*corpus", "*cases"},
                     lower_case(name_of(folder)));
}

std::optional<std::int64_t> born_at(const std::string& path) {
  struct statx status {};
  if (statx(AT_FDCWD, path.c_str(), AT_SYMLINK_NOFOLLOW, STATX_BTIME, &status) != 0 ||
      (status.stx_mask & STATX_BTIME) == 0)
    return std::nullopt;
  return status.stx_btime.tv_sec * 1'000'000'000 + status.stx_btime.tv_nsec;
}

// Tells, by its times, whether a test wrote a file.
class Staleness {
 public:
  explicit Staleness(const CtestTree& tree) : build_(tree.build) {
    // In a build that is under way, Make has not yet left its mark.
    if (tree.cmake && tree.build != tree.source && !is_folder(build_ + "/CMakeFiles/Progress"))
      built_ = tree.cmake->last_built();
    const std::string log = build_ + "/Testing/Temporary/LastTest.log";
    const auto status = status_of(log);
    const auto began = born_at(log);
    if (!status || !began) return;
    last_run_ = {*began, modified_at(*status)};
    first_run_ = born_at(build_ + "/Testing/Temporary").value_or(*began);
  }

  [[nodiscard]] bool is_stale(const std::string& path, const FileStatus& status) const {
    const std::int64_t time = modified_at(status);
    const bool is_executable = (status.st_mode & 0111U) != 0;
    if (built_ && is_within(path, build_) && born_at(path).value_or(time) > *built_ &&
        !is_executable)
      return true;
    // One that was there before any run is an input, which a test has changed. The clock is coarse,
    // so the build's last file may have the time at which the run began.
    return time >= last_run_.first && time <= last_run_.second && time > built_before_run() &&
           born_at(path) >= first_run_;
  }

  [[nodiscard]] bool is_unbuilt(const std::string& path, const FileStatus& status) const {
    return built_ && modified_at(status) > *built_ && !is_within(path, build_) &&
           (is_code(path) || name_of(path) == "CMakeLists.txt");
  }

 private:
  [[nodiscard]] std::int64_t built_before_run() const {
    return built_ <= last_run_.first ? built_.value_or(0) : 0;
  }

  std::string build_;
  std::optional<std::int64_t> built_;
  std::pair<std::int64_t, std::int64_t> last_run_{1, 0};
  std::int64_t first_run_ = 0;
};

class Chooser {
 public:
  Chooser(const CtestTree& tree, ElfFiles& elf_files)
      : tree_(tree), elf_files_(elf_files), staleness_(tree) {
    for (const auto& spelling : tree.spellings) to_real_.add(spelling, real_path(spelling));
  }

  TreeFiles choose() && {
    for (const CtestTest& test : tree_.tests) {
      for (const auto& text : texts_of(test)) note_named(text, test.setup.folder);
    }
    if (!tree_.source.empty() && !is_within(tree_.source, tree_.build)) walk(tree_.source, false);
    if (tree_.source.empty() || !is_within(tree_.build, tree_.source) ||
        tree_.build == tree_.source)
      walk(tree_.build, !tree_.cmake);
    for (const CtestTest& test : tree_.tests) {
      for (const auto& text : texts_of(test))
        take_named_in(text, !text.starts_with("--gtest_filter"));
    }
    while (!unread_.empty()) read(std::string(unread_.extract(unread_.begin()).value()));
    for (const auto& doubtful : doubtful_) {
      files_.passed_over.insert(doubtful.second);
      if (!is_of_the_build(doubtful.first)) files_.unnamed.push_back(doubtful.second);
    }
    return std::move(files_);
  }

 private:
  void note_named(const std::string& text, const std::string& working_folder) {
    const std::string real = to_real_.apply(text);
    Strings paths = paths_below(tree_.build, real);
    if (!tree_.source.empty()) {
      for (auto& path : paths_below(tree_.source, real)) paths.push_back(std::move(path));
    }
    const std::string value = real.substr(real.find('=') + 1);
    paths.push_back(value.starts_with('/') ? value
                                           : join_path(to_real_.apply(working_folder), value));
    for (const auto& path : paths) named_.insert(normal_path(path));
  }

  [[nodiscard]] bool leads_to_named(const std::string& folder) const {
    const auto next = named_.lower_bound(folder + "/");
    return named_.contains(folder) || (next != named_.end() && is_within(*next, folder)) ||
           is_within(tree_.build, folder);
  }

  [[nodiscard]] bool is_passed_over(const std::string& folder, bool in_data) const {
    const std::string name = name_of(folder);
    if (matches_any({".git", ".hg", ".svn", "CMakeFiles", "__pycache__"}, name) ||
        folder == tree_.build + "/Testing")
      return true;
    return !leads_to_named(folder) && !in_data &&
           (matches_any({"*-subbuild", generated_folder}, name) || is_build_tree(folder) ||
            is_python_clutter(folder));
  }

  void walk(const std::string& folder, bool in_data) {
    for (const auto& name : list_folder(folder)) {
      const std::string path = join_path(folder, name);
      const auto status = link_status_of(path);
      if (!status || S_ISLNK(status->st_mode)) continue;
      if (!S_ISDIR(status->st_mode)) {
        sort_file(path, *status, in_data);
      } else if (is_passed_over(path, in_data)) {
        files_.passed_over.insert(path);
      } else if (name.starts_with('.') && !in_data && !leads_to_named(path)) {
        doubtful_.emplace(name, path);
      } else {
        if (path != tree_.build) folders_.emplace(name, path);
        const bool is_top = path == tree_.build;
        walk(path, !is_top && (in_data || named_.contains(path) || is_named_as_data(path)));
      }
    }
  }

  void sort_file(const std::string& path, const FileStatus& status, bool in_data) {
    const std::string name = name_of(path);
    if (!S_ISREG(status.st_mode) || name == ".git" || name == ctest_file)
      return static_cast<void>(files_.passed_over.insert(path));
    if (staleness_.is_stale(path, status)) {
      files_.passed_over.insert(path);
      return files_.stale.push_back(path);
    }
    if (staleness_.is_unbuilt(path, status)) files_.unbuilt.push_back(path);
    const bool may_be_elf = (status.st_mode & 0111U) != 0 || has_library_name(path);
    const FileInfo facts = may_be_elf ? examine_file(path, false, elf_files_) : FileInfo{};
    const bool is_built = is_within(path, tree_.build) && is_of_the_build(name);
    const bool at_top = parent_of(path) == tree_.source;
    if (facts.is_bundle) {
      files_.passed_over.insert(path);
    } else if (!named_.contains(path) &&
               (is_built ||
                (!in_data && (facts.kind == EntryKind::program || is_code(path) ||
                              is_of_the_build(name) || (at_top && name.starts_with('.')))))) {
      doubtful_.emplace(name, path);
    } else if (facts.kind == EntryKind::library || named_.contains(path) || is_script(path) ||
               facts.can_run()) {
      unread_.insert(path);
    }
  }

  void take(std::string_view name) {
    const auto [first, last] = doubtful_.equal_range(name);
    for (auto file = first; file != last; ++file) unread_.insert(file->second);
    doubtful_.erase(first, last);
  }

  template <typename Wanted>
  void take_where(const Wanted& wanted) {
    std::erase_if(doubtful_, [&](const auto& file) {
      const bool is_taken = !is_of_the_build(file.first) && wanted(file.first, file.second);
      if (is_taken) unread_.insert(file.second);
      return is_taken;
    });
  }

  // A test that lists a folder would pass on finding nothing there.
  void take_folders_named(std::string_view name) {
    const auto [first, last] = folders_.equal_range(name);
    for (auto folder = first; folder != last; ++folder) {
      take_where([&](const auto& /*name*/, const auto& path) {
        return parent_of(path) == folder->second;
      });
    }
    folders_.erase(first, last);
  }

  void take_named_in(std::string_view text, bool has_globs) {
    const auto is_part = [&](char c) { return is_name_character(c) || (has_globs && c == '*'); };
    for (const auto* at = text.begin(); at != text.end();) {
      const auto* start = std::find_if(at, text.end(), is_part);
      at = std::find_if_not(start, text.end(), is_part);
      const std::string_view word(start, at);
      const std::string_view rest(at, text.end());
      const bool ends_a_path =
          start != text.begin() && start[-1] == '/' &&
          !(rest.starts_with('/') && rest.size() > 1 && is_name_character(rest[1]));
      if (ends_a_path) take_folders_named(word);
      if (contains(word, "*") && std::ranges::count_if(word, is_name_character) > 1) {
        take_where([&](const auto& name, const auto& /*path*/) {
          return matches_glob(std::string(word), name);
        });
      } else if (word.size() > 1 && doubtful_.contains(word) &&
                 // The build's own files have names that many a script holds.
                 !matches_any({"Makefile", "CMake*.txt", "*.a", "*.o"}, std::string(word))) {
        take(word);
      }
    }
  }

  void read(const std::string& path) {
    if (is_folder(path)) return;
    const FileInfo facts = examine_file(path, false, elf_files_);
    if (facts.elf == nullptr) {
      // A file that a command names may be a script for its program.
      if (is_script(path) || facts.can_run() ||
          (named_.contains(path) && status_of(path)->st_size < longest_script))
        take_named_in(read_file(path), true);
      return;
    }
    facts.elf->for_each_constant([&](std::string_view text) { take_named_in(text, false); });
    // It may compile kernels as it runs, with their headers.
    const auto compiles = [](const auto& name) {
      return matches_any({"libnvrtc*", "libhiprtc*", "libOpenCL*"}, name);
    };
    if (std::ranges::none_of(facts.elf->needed, compiles)) return;
    std::erase_if(doubtful_, [](const auto& file) {
      return matches_any({"*.cu", "*.cuh", "*.hip", "*.h", "*.hpp"}, file.first);
    });
  }

  const CtestTree& tree_;
  ElfFiles& elf_files_;
  Staleness staleness_;
  Relocator to_real_;
  std::set<std::string> named_;  // By the tests' commands and variables.
  using ByName = std::multimap<std::string, std::string, std::less<>>;
  ByName doubtful_;  // They come only if named.
  ByName folders_;
  std::set<std::string> unread_;  // These come, and may name others.
  TreeFiles files_;
};

}  // namespace

Strings texts_of(const CtestTest& test) {
  const SuiteSetup& setup = test.setup;
  Strings texts{test.program};
  for (const Strings* list :
       {&setup.arguments, &setup.environment, &setup.modifications, &setup.required_files}) {
    texts.insert(texts.end(), list->begin(), list->end());
  }
  return texts;
}

bool is_code(const std::string& path) {
  return matches_any({"*.[chfFSs]", "*.cc", "*.[ch]pp", "*.[ch]xx", "*.hh", "*.inl", "*.ipp",
                      "*.cu", "*.cuh", "*.hip", "*.asm", "*.[fF]90"},
                     path);
}

std::set<std::string> all_but_data_in(const std::string& folder) {
  std::set<std::string> paths;
  for (const auto& path : paths_matching(folder, "*")) {
    const std::string name = name_of(path);
    if (matches_any({".*", generated_folder}, name) || is_build_tree(path) || is_compilable(path)) {
      paths.insert(path);
    } else if (is_folder(path) && !read_link(path) && !is_named_as_data(path)) {
      paths.merge(all_but_data_in(path));
    }
  }
  return paths;
}

TreeFiles choose_tree_files(const CtestTree& tree, ElfFiles& elf_files) {
  return Chooser(tree, elf_files).choose();
}

}  // namespace kpack
