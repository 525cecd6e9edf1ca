#include "files/references.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/files.hpp"
#include "base/path.hpp"
#include "base/path_in_text.hpp"
#include "base/relocator.hpp"
#include "files/held_names.hpp"

namespace kpack {
namespace {

using namespace std::string_view_literals;

constexpr off_t longest_text = 1'000'000;

// What a command, a script or a program names, and what it is able to do.
struct Mentions {
  References paths;
  std::set<std::string> folders;    // The folders that it may list.
  std::set<std::string> path_ends;  // Folders whose name ends a path, to which it may add a file's.
  bool can_list = false;
  bool can_load = false;
};

void note(const std::string& path, Reference reference, References& references) {
  references[path] = std::max(references[path], reference);
}

Relocator to_real_paths(const Sources& sources) {
  Relocator relocator;
  for (const Root& root : sources.roots) {
    for (const auto& spelling : root.spellings) relocator.add(spelling, real_path(spelling));
  }
  return relocator;
}

std::string working_folder_of(const TestSpec& test, const Sources& sources,
                              const Relocator& to_real) {
  const std::string& folder = test.suite.setup.folder;
  return normal_path(
      to_real.apply(folder.empty() ? parent_of(test.program) : sources.with_top(folder)));
}

// Whether `word`, which follows `before`, is in a script's comment or a URL, or starts a path of
// the system such as /tmp/x.
bool is_stray(std::string_view word, std::string_view before, bool is_binary) {
  constexpr std::size_t longest_line = 400;
  before.remove_prefix(before.size() - std::min(before.size(), longest_line));
  const std::string_view line = before.substr(before.find_last_of("\n\0"sv) + 1);
  const std::string_view path = line.substr(line.find_last_of(" \t\"'=") + 1);
  return (!is_binary && trim(line).starts_with('#')) || contains(path, "://") ||
         (path == "/" &&
          contains(Strings{"tmp", "var", "usr", "etc", "dev", "proc", "home", "opt"}, word));
}

// Reads texts and files for the names of what lies under the roots.
class MentionReader {
 public:
  MentionReader(const Strings& paths, const ElfFiles& elf_files) : elf_files_(elf_files) {
    for (const auto& path : paths) {
      const std::string name = name_of(path);
      walked_folders_.insert(parent_of(path));
      auto& index = is_folder(path) ? folders_ : files_;
      // A text is read word by word, so a name such as "gemm,f16" is known by each of its words.
      for_each_word(name, [&](auto word, auto... /*around*/) { index.emplace(word, path); });
      if (has_script_name(name)) modules_.emplace(name.substr(0, name.rfind('.')), path);
    }
  }

  // `exact` is what a whole name counts for. Binary data has many short words by chance.
  void read_text(std::string_view text, Reference exact, Mentions& mentions,
                 bool is_binary = false) const {
    for_each_word(text,
                  [&](std::string_view word, std::string_view before, std::string_view after) {
                    const auto sure = [&] {
                      return is_stray(word, before, is_binary) ? Reference::likely : exact;
                    };
                    for (const auto& path : named(files_, word)) note(path, sure(), mentions.paths);
                    for (const auto& path : named(folders_, word))
                      note_folder(path, before, after, sure(), mentions);
                    // As in "import helpers".
                    for (const auto& path : is_binary ? Strings{} : named(modules_, word))
                      note(path, Reference::likely, mentions.paths);
                    if (word.size() >= (is_binary ? 4 : 1))
                      read_start_of_name(word, after, mentions);
                  });
  }

  // `path` is real. Each file is read once.
  const Mentions& read_file_at(const std::string& path) {
    const auto [known, is_new] = by_file_.try_emplace(path);
    Mentions& mentions = known->second;
    if (!is_new || !is_file(path) || access(path.c_str(), R_OK) != 0) return mentions;
    const FileInfo info = examine_file(path, false, elf_files_);
    if (info.elf != nullptr) {
      read_binary(*info.elf, mentions);
    } else if (!info.is_object && status_of(path)->st_size < longest_text) {
      mentions.can_list = mentions.can_load = info.can_run() || has_script_name(path);
      read_text(read_file(path), mentions.can_list ? Reference::certain : Reference::likely,
                mentions, !mentions.can_list);
      mentions.folders.insert(parent_of(path));
    }
    return mentions;
  }

 private:
  using ByName = std::multimap<std::string, std::string, std::less<>>;

  static Strings named(const ByName& all, std::string_view name) {
    Strings paths;
    for (auto [each, last] = all.equal_range(name); each != last; ++each)
      paths.push_back(each->second);
    return paths;
  }

  // The name of the folder `path` stands between `before` and `after`.
  void note_folder(const std::string& path, std::string_view before, std::string_view after,
                   Reference sure, Mentions& mentions) const {
    // In "build/bin/tool", only the last folder's contents may be meant.
    const bool is_last =
        !after.starts_with('/') || after.size() == 1 || !is_name_character(after[1]);
    // A word such as "out" stands for all of a folder only at the end of a path. Where the folder's
    // files are not known one by one, any path through it does.
    const bool is_path = before.ends_with('/') || after.starts_with('/') || before.ends_with("cd ");
    note(path, is_path && (is_last || !walked_folders_.contains(path)) ? sure : Reference::likely,
         mentions.paths);
    if (is_last) mentions.folders.insert(path);
    if (is_last && before.ends_with('/')) mentions.path_ends.insert(path);
  }

  // The word may start a name, as in "t_*" or "worker_%d".
  void read_start_of_name(std::string_view word, std::string_view after, Mentions& mentions) const {
    if (!word.ends_with('_') && !word.ends_with('-') &&
        after.substr(0, 1).find_first_of("*?[$%{") != 0)
      return;
    for (auto each = files_.lower_bound(word);
         each != files_.end() && each->first.starts_with(word); ++each)
      note(each->second, Reference::likely, mentions.paths);
  }

  void read_binary(const ElfFile& elf, Mentions& mentions) const {
    elf.for_each_constant(
        [&](std::string_view text) { read_text(text, Reference::certain, mentions, true); });
    mentions.can_list = elf.is_static() ||
                        elf.first_text_held({"opendir", "scandir", "directory_iterator", "glob\0"sv,
                                             "glob64", "ftw\0"sv, "ftw64", "fts_open", "wordexp",
                                             "system\0"sv, "popen", "/sh\0"sv});
    mentions.can_load = mentions.can_list || elf.first_text_held({"dlopen", "dlmopen"});
    for (const auto& needed : elf.needed) {
      read_text(name_of(needed), Reference::certain, mentions);
      // A library from elsewhere may open plugins for the program.
      mentions.can_load |= !files_.contains(name_of(needed)) &&
                           !matches_any({"lib[cm].so*", "libstdc++.so*", "libgcc_s.so*",
                                         "libpthread.so*", "ld-linux*"},
                                        needed);
    }
  }

  const ElfFiles& elf_files_;
  ByName files_;
  ByName folders_;
  ByName modules_;
  std::set<std::string> walked_folders_;
  std::map<std::string, Mentions> by_file_;
};

// The files that matter if a test finds them: the doubtful ones, and those that may name others.
struct Findable {
  std::set<std::string> by_listing;
  Strings libraries;
};

// Follows the references of the tests that share one working folder.
class ReferenceSearch {
 public:
  ReferenceSearch(MentionReader& reader, const Findable& findable, References& found)
      : reader_(reader), findable_(findable), found_(found) {}

  void follow(const Mentions& of_commands) {
    add(of_commands);
    while (!unread_.empty() || reach_further()) {
      add(reader_.read_file_at(unread_.extract(unread_.begin()).value()));
    }
  }

 private:
  void add(const Mentions& mentions) {
    can_list_ |= mentions.can_list;
    can_load_ |= mentions.can_load;
    for (const auto& folder : mentions.folders) {
      if (listed_.insert(folder).second) unlisted_.push_back(folder);
    }
    for (const auto& [path, reference] : mentions.paths) reach(path, reference);
    for (const auto& folder : mentions.path_ends) reach_within(folder, false);
  }

  void reach(const std::string& path, Reference reference) {
    const std::string real = try_real_path(path).value_or(path);
    note(real, reference, found_);
    if (seen_.insert(real).second) unread_.insert(real);
  }

  void reach_within(const std::string& named, bool at_any_depth) {
    const std::string folder = try_real_path(named).value_or(named);
    for (auto path = findable_.by_listing.lower_bound(folder + "/");
         path != findable_.by_listing.end() && is_within(*path, folder); ++path) {
      if (at_any_depth || parent_of(*path) == folder) reach(*path, Reference::possible);
    }
  }

  // Adds what the tests can find without a name. Returns whether any of that is still to be read.
  bool reach_further() {
    for (const auto& folder : can_list_ ? std::exchange(unlisted_, {}) : Strings{})
      reach_within(folder, true);
    if (can_load_ && !std::exchange(has_loaded_, true)) {
      for (const auto& path : findable_.libraries) reach(path, Reference::possible);
    }
    return !unread_.empty();
  }

  MentionReader& reader_;
  const Findable& findable_;
  References& found_;
  std::set<std::string> seen_;
  std::set<std::string> unread_;
  std::set<std::string> listed_;
  Strings unlisted_;
  bool can_list_ = false;
  bool can_load_ = false;
  bool has_loaded_ = false;
};

// Returns the paths that an argument or a variable may name, for a test that starts in `folder`.
std::set<std::string> paths_in_text(const std::string& text, const std::string& folder,
                                    const Sources& sources) {
  std::set<std::string> named;
  const std::string value = text.substr(text.find('=') + 1);
  if (!value.empty())
    named.insert(normal_path(value.starts_with('/') ? value : join_path(folder, value)));
  for (const Root& root : sources.roots) {
    for (const auto& path : root.is_tree() ? paths_below(root.location, text) : Strings{})
      named.insert(normal_path(path));
  }
  return named;
}

}  // namespace

std::set<std::string> paths_named_by_tests(const Sources& sources) {
  const Relocator to_real = to_real_paths(sources);
  std::set<std::string> named;
  for (const TestSpec& test : sources.tests) {
    if (test.is_candidate) continue;
    Strings texts = test.suite.setup.texts();
    // The program stands in place of the working folder, which every test has. An interpreter is
    // packed by itself, and must not bring a virtual environment that lies among the sources.
    texts.front() = test.scripts_folder.empty() ? test.program : "";
    const std::string folder = working_folder_of(test, sources, to_real);
    named.insert(join_path(folder, "."));  // So the folder comes, but is not itself named.
    for (const auto& text : texts)
      named.merge(paths_in_text(to_real.apply(sources.with_top(text)), folder, sources));
  }
  return named;
}

References find_references(const Sources& sources, const Strings& variables, const Strings& paths,
                           const std::set<std::string>& doubtful) {
  Findable findable{doubtful};
  for (const auto& path : paths) {
    const bool may_run =
        is_file(path) && (read_link(path) || (status_of(path)->st_mode & 0111U) != 0);
    // The build system's own scripts name everything that it builds, and no test runs them.
    const auto owns_it = [&](const Root& root) { return root.is_state && root.is_state(path); };
    if ((may_run || has_script_name(path)) && std::ranges::none_of(sources.roots, owns_it))
      findable.by_listing.insert(path);
    if (doubtful.contains(path) &&
        examine_file(path, false, *sources.elf_files).kind == EntryKind::library)
      findable.libraries.push_back(path);
  }

  MentionReader reader(paths, *sources.elf_files);
  const Relocator to_real = to_real_paths(sources);
  const std::set<std::string_view> under_roots(paths.begin(), paths.end());
  std::map<std::string, Mentions> by_working_folder;
  for (const TestSpec& test : sources.tests) {
    if (test.program.empty()) continue;
    const std::string folder = working_folder_of(test, sources, to_real);
    const std::string program = try_real_path(test.program).value_or("");
    Mentions& mentions = by_working_folder[folder];
    mentions.folders.insert(folder);
    Strings texts = test.suite.setup.texts();
    texts.front() = join(variables, "\n");  // In place of the working folder, which names no file.
    reader.read_text(join(texts, "\n"), Reference::certain, mentions);
    // A shell, an interpreter or a tool may do anything with its arguments.
    if (under_roots.contains(program)) mentions.paths[program] = Reference::certain;
    if (!under_roots.contains(program) || !test.suite.setup.wrapper.empty())
      mentions.can_list = mentions.can_load = true;
  }
  References found;
  for (const auto& group : by_working_folder)
    ReferenceSearch(reader, findable, found).follow(group.second);
  return found;
}

}  // namespace kpack
