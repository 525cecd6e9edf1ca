#include "libraries/bindings.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "gpu/known_libraries.hpp"
#include "model/elf_file.hpp"

namespace kpack {
namespace {

class FamilyGraph {
 public:
  FamilyGraph(const std::deque<Loaded>& process, const std::set<std::string>& ours) : ours_(ours) {
    for (const Loaded& object : process) {
      by_name_.emplace(object.elf->soname, &object);
      by_name_.emplace(name_of(object.entry), &object);
      if (object.is_opened && object.parent != nullptr) opened_by_.emplace(object.parent, &object);
    }
    walk(process.front(), "");
  }

  // The families on whose behalf each entry is loaded. "" stands for the tests themselves.
  std::map<std::string, std::set<std::string>> users;
  std::set<std::string> entry_points;  // The entries by which a family is reached from outside it.

 private:
  void walk(const Loaded& object, std::string family) {
    const std::string own(ours_.contains(object.entry) ? "" : site_family(object.elf->soname));
    if (!own.empty() && own != family) {
      entry_points.insert(object.entry);
      family = own;
    }
    if (!users[object.entry].insert(family).second) return;
    for (const auto& name : object.elf->needed) {
      const auto needed = by_name_.find(name_of(name));
      if (needed != by_name_.end()) walk(*needed->second, family);
    }
    for (auto [next, last] = opened_by_.equal_range(&object); next != last; ++next) {
      walk(*next->second, family);
    }
  }

  const std::set<std::string>& ours_;
  std::map<std::string, const Loaded*> by_name_;
  std::multimap<const Loaded*, const Loaded*> opened_by_;
};

}  // namespace

void Bindings::add(Binding binding) {
  // ld.so has put in $ORIGIN by the time it asks, so such a name cannot be matched whole.
  if (contains(binding.name, "$")) {
    binding.name = "/" + name_of(binding.name);
    binding.match = Binding::Match::ending;
  }
  auto& answers = answers_[binding.name];
  const auto settles = [&](const Binding& known) {
    return known.requester.empty() || known.requester == binding.requester;
  };
  if (std::ranges::none_of(answers, settles)) answers.push_back(std::move(binding));
}

void Bindings::add_spellings(const std::string& source, const std::string& path) {
  const auto add_one = [&](const std::string& name, Binding::Match match) {
    spellings_[name].push_back({.name = name, .path = path, .match = match});
  };
  if (is_within(path, layout::system)) {
    add_one(source, Binding::Match::always);
    add_one(name_of(source), Binding::Match::by_search);
  }
  // As in "../lib/libplugin.so". The folder's name keeps a path that is meant to fail from
  // matching. The name of the tests' top folder is not recorded in a bundle.
  if (parent_of(path) != layout::root) {
    add_one("/" + join_path(name_of(parent_of(source)), name_of(source)), Binding::Match::ending);
  }
}

std::optional<std::string> Bindings::path_of(const std::string& name) const {
  const auto answers = answers_.find(name);
  return answers != answers_.end() ? std::optional(answers->second.front().path) : std::nullopt;
}

bool Bindings::agree(const std::vector<Binding>& answers) const {
  return std::ranges::all_of(answers, [&](const Binding& answer) {
    return files_.follow(answer.path) == files_.follow(answers.front().path);
  });
}

std::vector<Binding> Bindings::list() const {
  std::vector<Binding> bindings;
  for (const auto& [name, answers] : answers_) {
    if (agree(answers)) {
      bindings.emplace_back(answers.front()).requester.clear();
    } else {
      bindings.insert(bindings.end(), answers.begin(), answers.end());
    }
  }
  for (const auto& [name, answers] : spellings_) {
    if (!has(name) && agree(answers)) bindings.push_back(answers.front());
  }
  return bindings;
}

const Strings& LibraryNames::of(const std::string& path) {
  const auto [known, is_new] = names_.try_emplace(path);
  if (!is_new) return known->second;

  const std::string real = real_path(path);
  const std::string folder = real_path(parent_of(path));
  const auto [listing, unlisted] = folders_.try_emplace(folder);
  if (unlisted && access(folder.c_str(), R_OK) == 0) listing->second = list_folder(folder);

  const std::string stem = library_stem(path);
  std::set<std::string> paths{real, normal_path(path)};
  for (const auto& name : listing->second) {
    if (!name.starts_with(stem) || try_real_path(join_path(folder, name)) != real) continue;
    paths.insert({join_path(folder, name), normal_path(join_path(parent_of(path), name))});
  }
  return known->second = {paths.begin(), paths.end()};
}

void mark_site_libraries(const std::deque<Loaded>& process, const std::set<std::string>& ours,
                         std::vector<Binding>& bindings) {
  FamilyGraph graph(process, ours);
  if (graph.entry_points.empty()) return;
  for (Binding& binding : bindings) {
    const auto& users = graph.users[binding.path];
    if (binding.group != Binding::Group::ordinary || !binding.version.empty() || users.empty() ||
        users.contains("") || ours.contains(binding.path)) {
      continue;
    }
    binding.group = graph.entry_points.contains(binding.path) ? Binding::Group::site
                                                              : Binding::Group::site_part;
    binding.families = {users.begin(), users.end()};
  }
}

}  // namespace kpack
