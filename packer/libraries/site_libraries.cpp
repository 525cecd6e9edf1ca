#include "libraries/site_libraries.hpp"

#include "base/path.hpp"
#include "gpu/known_libraries.hpp"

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
