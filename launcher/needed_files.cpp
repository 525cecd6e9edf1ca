#include "needed_files.hpp"

#include <set>

#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "gpu/known_libraries.hpp"
#include "gpu/side_file_names.hpp"

namespace kpack {
namespace {

using Paths = std::set<std::string, std::less<>>;

bool is_below_any(std::string_view path, const Paths& tops) {
  for (;; path = path.substr(0, path.rfind('/'))) {
    if (tops.contains(path)) return true;
    if (!contains(path, "/")) return false;
  }
}

// What only the other suites use.
class Spare {
 public:
  Spare(const Bundle& bundle, const std::vector<const Suite*>& suites)
      : manifest_(bundle.manifest()) {
    for (const Entry& entry : bundle.index().entries) {
      if (entry.kind == EntryKind::link)
        links_[entry.path] = normal_path(join_path(parent_of(entry.path), entry.target));
    }
    for (const Suite& suite : manifest_.suites) {
      if (is_within(suite.path, layout::root)) programs_.insert(followed(suite.path));
      suite_paths_.insert(suite.path);
    }
    for (const Suite* suite : suites) use(*suite);
    for (const auto& folder : own_folders_) used_.insert(folder + "/.");
    // No suite is known to own a helper or a plugin, so any may use one.
    for (bool grew = true; grew && !used_.contains(layout::root);) {
      const std::size_t before = used_.size();
      find_spare_paths();
      for (const auto& [file, paths] : manifest_.reach) {
        if (!is_below_any(file, spare_)) used_.insert(paths.begin(), paths.end());
      }
      use_libraries();
      grew = used_.size() > before;
    }
    if (used_.contains(layout::root)) spare_.clear();
    find_spare_libraries();
  }

  [[nodiscard]] bool has(const Entry& entry) const {
    if (layout::is_per_run(entry.path) && is_below_any(entry.path, spare_)) {
      return programs_.contains(entry.path) ||
             (entry.kind == EntryKind::data && entry.size >= large_file);
    }
    return libraries_.contains(entry.path) ||
           (entry.kind == EntryKind::data && entry.reason == Reason::companion &&
            libraries_.contains(followed(entry.cause)));
  }

 private:
  [[nodiscard]] std::string followed(std::string path) const {
    for (int count = 0; count < 40 && links_.contains(path); ++count) path = links_.at(path);
    return path;
  }

  // One that is no program among the tests, or is given paths, may use anything.
  void use(const Suite& suite) {
    const SuiteSetup& setup = suite.setup;
    const bool is_known = manifest_.programs.contains(followed(suite.path)) &&
                          is_within(suite.path, layout::root) && setup.wrapper.empty();
    if (!is_known) used_.insert(layout::root);
    used_.insert({suite.path, followed(suite.path)});
    own_folders_.insert({parent_of(suite.path), relocated_entry(manifest_, setup.folder)});
    for (const Strings* texts :
         {&setup.arguments, &setup.environment, &setup.modifications, &setup.required_files}) {
      for (const auto& text : *texts) use_named_in(text);
    }
    for (const auto& variable : manifest_.environment) use_named_in(variable.second);
  }

  void use_named_in(const std::string& text) {
    const Strings names = split(text, "/ =:;,");
    for (const auto& program : programs_) {
      for (std::string path = program; path != layout::root; path = parent_of(path)) {
        if (holds(names, name_of(path))) used_.insert(path);
      }
    }
  }

  // A spare program takes with it the highest folder that holds nothing which is used,
  // unless that lies in a selected suite's own.
  void find_spare_paths() {
    spare_.clear();
    const auto holds_used = [&](const std::string& path) {
      const auto below = used_.lower_bound(path + "/");
      return used_.contains(path) || (below != used_.end() && is_within(*below, path));
    };
    for (std::string path : programs_) {
      if (holds_used(path)) continue;
      while (parent_of(path) != layout::root && !holds_used(parent_of(path)) &&
             !is_below_any(path, own_folders_))
        path = parent_of(path);
      spare_.insert(path);
    }
    // A link among what stays may lead anywhere.
    for (const auto& [link, target] : links_) {
      if (is_within(link, layout::root) && !is_below_any(link, spare_) &&
          !suite_paths_.contains(link))
        used_.insert(target);
    }
  }

  void use_libraries() {
    std::set<std::size_t> sets;
    for (const auto& [program, set] : manifest_.programs) {
      const bool is_spare = programs_.contains(program) && is_below_any(program, spare_);
      if (!is_spare && sets.insert(set).second) {
        for (const Binding& binding : manifest_.library_sets[set].bindings)
          used_.insert({binding.path, followed(binding.path)});
      }
    }
  }

  // A library can have no decoy, as runs share its tree. So one comes if it lies where a program
  // might look for a plugin: beside one that is used. The toolkits' have rules of their own.
  void find_spare_libraries() {
    Paths folders;
    for (const auto& path : used_) folders.insert(parent_of(path));
    for (const LibrarySet& set :
         spare_.empty() ? std::vector<LibrarySet>{} : manifest_.library_sets) {
      for (const Binding& binding : set.bindings) {
        const std::string file = followed(binding.path);
        if (!used_.contains(file) && (!folders.contains(parent_of(file)) ||
                                      toolkit_library(name_of(binding.path)) != nullptr))
          libraries_.insert(file);
      }
    }
  }

  const Manifest& manifest_;
  std::map<std::string, std::string> links_;
  Paths programs_;     // Of all suites.
  Paths suite_paths_;  // Which may be links to those.
  Paths own_folders_;
  Paths used_;
  Paths spare_;  // Among the tests.
  Paths libraries_;
};

bool is_for_another_gpu(const Entry& entry, const Strings& architectures) {
  return entry.reason == Reason::companion && !architectures.empty() &&
         !is_side_file_wanted(relative_path(entry.path, parent_of(entry.cause)), architectures);
}

}  // namespace

NeededFiles::NeededFiles(const Bundle& bundle, const std::vector<const Suite*>& suites,
                         const Strings& architectures) {
  std::optional<Spare> spare;
  if (suites.size() < bundle.manifest().suites.size()) spare.emplace(bundle, suites);
  for (const Entry& entry : bundle.index().entries) {
    if (!entry.is_file() ||
        !((spare && spare->has(entry)) || is_for_another_gpu(entry, architectures)))
      continue;
    left_out_.insert(entry.path);
    if (layout::is_per_run(entry.path)) among_tests_.push_back(&entry);
  }
}

bool NeededFiles::has(const Entry& entry) const {
  return entry.path != layout::probe && !is_within(entry.path, layout::licences) &&
         !left_out_.contains(entry.path);
}

}  // namespace kpack
