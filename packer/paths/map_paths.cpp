#include "paths/map_paths.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/files.hpp"
#include "bundle/bundle.hpp"
#include "bundle/layout.hpp"
#include "files/walker.hpp"
#include "gpu/known_libraries.hpp"
#include "model/git.hpp"
#include "model/vendor_packing.hpp"
#include "paths/split_paths.hpp"
#include "process/spawn.hpp"

namespace kpack {
namespace {

std::string repository_of(const Sources& sources) {
  const std::string top = top_of_repository(sources.top);
  return is_shared_folder(top) ? "" : top;
}

// Nobody can tell which programs hold an old path, since a compiler may split a string and a
// program may read a path from a file. So every root is mapped.
PathMap map_of_all(const Sources& sources, const FileSet& files) {
  PathMap map = sources.known_paths();
  map.entries.insert(files.old_paths.begin(), files.old_paths.end());
  for (const auto& [path, entry] : decltype(map.entries)(map.entries)) {
    map.entries.emplace(sources.elf_files->sysroot().inner(path), entry);
    // From another root, a test reaches --data by "..", at its place below KPACK_ROOT.
    if (!is_within(entry, layout::root) || entry == layout::root) continue;
    const std::string first = split(entry, "/").at(1);
    const std::string beside = join_path(sources.top, first);
    if (!link_status_of(beside) && map.entry_for(beside).empty())
      map.entries.emplace(beside, join_path(layout::root, first));
  }
  std::erase_if(map.entries, [&](const auto& each) {
    return each.first == "/" || files.find(each.second) == nullptr;
  });
  std::erase_if(map.entries, [all = map](const auto& each) {
    const std::string above = all.entry_for(parent_of(each.first));
    return !above.empty() && join_path(above, name_of(each.first)) == each.second;
  });
  if (map.entry_for(repository_of(sources)).empty()) map.project = repository_of(sources);
  return map;
}

// Whether every machine has its own `path`, or it is a leftover in a folder for temporary files.
bool is_the_hosts(const std::string& path) {
  if (is_shared_folder(path) || contains(Strings{"/tmp", "/var/tmp", "/dev/shm"}, parent_of(path)))
    return true;
  for (std::string folder = path; folder.size() > 1; folder = parent_of(folder)) {
    if (is_toolkit_folder(folder)) return true;
  }
  const auto is_driver = [](const std::string& each) { return is_driver_library(name_of(each)); };
  if (is_driver(path) || std::ranges::any_of(paths_matching(path, "lib*.so*"), is_driver))
    return true;
  if (matches_any({"/var/tmp/*", "/dev/shm/*", "/usr/src/*", "/usr/*share/*"}, path)) {
    return matches_any(
        {"/usr/*/locale*", "/usr/*/zoneinfo*", "/usr/*/terminfo*", "/usr/share/cmake*"}, path);
  }
  const std::string first = split(path, "/").at(1);
  return matches_any(
             {"bin", "sbin", "lib*", "usr", "etc", "var", "run", "dev", "proc", "sys", "boot"},
             first) ||
         path.starts_with(Environment::inherited().get("HOME").value_or("") + "/.");
}

// A text is read word by word, so "my data.txt" is known only as "my".
std::string first_word_of(const std::string& name) {
  const auto start = std::ranges::find_if(name, is_name_character);
  return {start, std::find_if_not(start, name.end(), is_name_character)};
}

// Finds what lies outside the roots and may be missed. Any other name there stays private.
class Surroundings {
 public:
  Surroundings(const Options& options, const Sources& sources, const FileSet& files,
               const PathMap& map)
      : options_(options), sources_(sources), files_(files), map_(map) {
    for (const Root& root : sources.roots) {
      for (std::string folder = root.location; folder.size() > 1;)
        above_.insert(folder = parent_of(folder));
    }
  }

  // Beside the roots and above them, that is what a test names, and in a repository also every
  // folder and every tracked file.
  void add_neighbours(const HeldNames& held) {
    Strings others;
    for (const auto& folder : above_) {
      if (folder == "/") continue;
      const bool is_ours = is_in_project(folder);
      const bool is_top = map_.entry_for(folder) == layout::root;
      const auto tracked = is_ours ? names_tracked_by_git(folder) : std::set<std::string>{};
      for (const auto& name : try_list_folder(folder)) {
        const std::string path = join_path(folder, name);
        if (held.names.contains(first_word_of(name)) || tracked.contains(name) ||
            ((is_ours || is_top) && is_folder(path) && !tool_folder_kind(path))) {
          add(path);
        } else if (!is_shared_folder(folder) || folder == Environment::inherited().get("HOME")) {
          others.push_back(path);
        }
      }
    }
    Strings known(above_.begin(), above_.end());
    for (const Root& root : sources_.roots) known.push_back(root.location);
    for (const auto& path : held_in_pieces(others, known, files_)) add(path);
  }

  // Adds `path`, and what it may be the start of.
  void add_held(const std::string& path) {
    add(path);
    if (is_in_a_root(path) || is_shared_folder(parent_of(path))) return;
    const auto [names, is_new] = listings_.try_emplace(parent_of(path));
    if (is_new) names->second = try_list_folder(parent_of(path));
    for (const auto& name : names->second) {
      if (first_word_of(name) == name_of(path)) add(join_path(parent_of(path), name));
    }
  }

  // A script often skips if `command -v jq` fails. So each program on PATH that a test may name
  // gets a placeholder, which a run makes only if the target lacks that program.
  void add_programs(const HeldNames& held) {
    for (const auto& folder : split(environment_.get("PATH").value_or(""), ":")) {
      for (const auto& name : folder.starts_with('/') ? try_list_folder(folder) : Strings{}) {
        if (!held.commands.contains(name)) continue;
        if (const auto path = find_program(name, environment_)) add_program(normal_path(*path));
      }
    }
  }

  // The target's own copy never stands in for a program of the project.
  void add_program(const std::string& path) {
    is_in_project(path) ? add(path) : add_outside_program(path);
  }

  void add(const std::string& path) {
    const bool is_ours = is_in_project(path);
    if (!is_ours && name_of(parent_of(path)).ends_with("bin") && is_the_hosts(path))
      add_outside_program(path);
    if (above_.contains(path) || is_in_a_root(path) || !status_of(path) ||
        (!is_ours && is_the_hosts(path)) || is_not_wanted(path))
      return;
    const std::string mapped = map_.entry_for(path);
    const std::string entry = mapped.empty() ? layout::above + path : mapped;
    if (files_.find(entry) != nullptr || !layout::is_per_run(entry)) return;
    const OmissionRule rule =
        is_ours || !mapped.empty() ? OmissionRule::not_named : OmissionRule::outside;
    found_[entry] = {entry, rule, placeholder_for(path, rule)};
  }

  // A left-out folder answers for all that is in it.
  [[nodiscard]] std::vector<Omission> list() const {
    std::vector<Omission> outermost;
    for (const auto& [entry, omission] : found_) {
      std::string above = parent_of(entry);
      while (!above.empty() && !found_.contains(above)) above = parent_of(above);
      if (above.empty() || omission.rule == OmissionRule::program) outermost.push_back(omission);
    }
    return outermost;
  }

 private:
  void add_outside_program(const std::string& path) {
    const auto is_packed_in = [&](const std::string& folder) {
      return files_.find(join_path(folder, name_of(path))) != nullptr;
    };
    // /bin/jq and /usr/bin/jq are often one file.
    if (!sources_.elf_files->is_for_here() || !find_program(path, environment_) ||
        is_vendor_tool(name_of(path)) || !map_.entry_for(path).empty() ||
        is_packed_in(layout::tools_on_path) || is_packed_in(layout::python_programs) ||
        is_not_wanted(path) || is_not_wanted(join_path(real_path(parent_of(path)), name_of(path))))
      return;
    const auto on_path = find_program(name_of(path), environment_);
    const OmissionRule rule = on_path && real_path(*on_path) == real_path(path)
                                  ? OmissionRule::program
                                  : OmissionRule::outside;
    const std::string entry = layout::above + path;
    found_.emplace(entry, Omission{entry, rule, Placeholder{.mode = 0755, .size = 1}});
  }

  [[nodiscard]] bool is_in_project(const std::string& path) const {
    return !project_.empty() && is_within(path, project_);
  }

  [[nodiscard]] bool is_in_a_root(const std::string& path) const {
    return std::ranges::any_of(sources_.roots, [&](const Root& root) {
      const auto holds_it = [&](const std::string& top) { return is_within(path, top); };
      return holds_it(root.location) || std::ranges::any_of(root.spellings, holds_it);
    });
  }

  // Packing again must give the same bytes, whatever bundles lie around.
  [[nodiscard]] bool is_not_wanted(const std::string& path) const {
    const Strings spellings{name_of(path), path, shown_path(path),
                            relative_path(path, sources_.top)};
    return (access(path.c_str(), R_OK) == 0 && is_bundle(path)) ||
           !(is_file(path) || is_folder(path)) ||
           std::ranges::any_of(options_.excludes,
                               [&](const auto& pattern) { return excludes(pattern, spellings); });
  }

  const Options& options_;
  const Sources& sources_;
  const FileSet& files_;
  const PathMap& map_;
  const std::string project_ = repository_of(sources_);
  const Environment environment_ = Environment::inherited();
  std::set<std::string> above_;
  std::map<std::string, Strings> listings_;
  std::map<std::string, Omission> found_;
};

}  // namespace

Paths map_paths(const Options& options, const Sources& sources, const FileSet& files,
                const HeldNames& held, const TracedOpens& traced) {
  const PathMap map = map_of_all(sources, files);
  Surroundings surroundings(options, sources, files, map);
  surroundings.add_neighbours(held);
  for (const auto* paths : {&held.paths, &traced.elsewhere}) {
    for (const auto& path : *paths) surroundings.add_held(normal_path(path));
  }
  surroundings.add_programs(held);
  for (const auto& path : traced.started) surroundings.add_program(path);
  return {map, surroundings.list()};
}

}  // namespace kpack
