#include "sources/ctest/ctest_order.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "base/error.hpp"
#include "base/format.hpp"

namespace kpack {
namespace {

using Places = std::set<std::size_t>;

struct Node {
  Places after;
  Places setups;
  Places brings;
};

void add_all(Places& into, const Places& more) {
  into.insert(more.begin(), more.end());
}

std::vector<Node> link(const std::vector<CtestTest>& tests,
                       const std::vector<Relations>& relations) {
  std::map<std::string, Places> named;
  std::map<std::string, Places> setups;
  std::map<std::string, Places> cleanups;
  std::map<std::string, Places> users;
  for (std::size_t i = 0; i < tests.size(); ++i) {
    named[tests[i].name].insert(i);
    for (const auto& fixture : relations[i].sets_up) setups[fixture].insert(i);
    for (const auto& fixture : relations[i].cleans_up) cleanups[fixture].insert(i);
    for (const auto& fixture : relations[i].requires_fixtures) users[fixture].insert(i);
  }
  std::vector<Node> nodes(tests.size());
  for (std::size_t i = 0; i < tests.size(); ++i) {
    Node& node = nodes[i];
    for (const auto& fixture : relations[i].requires_fixtures)
      add_all(node.setups, setups[fixture]);
    node.after = node.setups;
    for (const auto& name : relations[i].depends) add_all(node.after, named[name]);
    node.brings = node.after;
    for (const auto& fixture : relations[i].requires_fixtures)
      add_all(node.brings, cleanups[fixture]);
    for (const auto& fixture : relations[i].cleans_up) {
      add_all(node.after, users[fixture]);
      add_all(node.after, setups[fixture]);
    }
    for (Places* places : {&node.after, &node.setups, &node.brings}) places->erase(i);
  }
  return nodes;
}

void refuse_circles(const std::vector<CtestTest>& tests, const std::vector<Node>& nodes) {
  std::vector<std::size_t> waits_for(nodes.size());
  std::vector<Places> awaited_by(nodes.size());
  std::vector<std::size_t> ready;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    waits_for[i] = nodes[i].after.size();
    for (const std::size_t other : nodes[i].after) awaited_by[other].insert(i);
    if (waits_for[i] == 0) ready.push_back(i);
  }
  for (std::size_t next = 0; next < ready.size(); ++next) {
    for (const std::size_t other : awaited_by[ready[next]]) {
      if (--waits_for[other] == 0) ready.push_back(other);
    }
  }
  Strings stuck;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (waits_for[i] > 0) stuck.push_back(tests[i].name);
  }
  if (stuck.empty()) return;
  throw Error("these tests wait for one another in a circle: " + some_of(stuck),
              "correct their DEPENDS and fixtures");
}

std::vector<bool> find_needed(const std::vector<Node>& nodes,
                              const std::vector<Relations>& relations) {
  std::vector<bool> needed(nodes.size());
  std::vector<std::size_t> left;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (relations[i].is_wanted) left.push_back(i);
  }
  while (!left.empty()) {
    const std::size_t test = left.back();
    left.pop_back();
    if (needed[test]) continue;
    needed[test] = true;
    left.insert(left.end(), nodes[test].brings.begin(), nodes[test].brings.end());
  }
  return needed;
}

// For each test, the first of those that it is tied to in any way.
std::vector<std::size_t> find_groups(const std::vector<Node>& nodes,
                                     const std::vector<bool>& needed) {
  std::vector<std::size_t> first(nodes.size());
  std::iota(first.begin(), first.end(), 0);
  const auto first_of = [&](std::size_t test) {
    while (first[test] != test) test = first[test] = first[first[test]];
    return test;
  };
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const std::size_t other : needed[i] ? nodes[i].brings : Places{}) {
      const auto [low, high] = std::minmax({first_of(i), first_of(other)});
      first[high] = low;
    }
  }
  for (std::size_t i = 0; i < nodes.size(); ++i) first[i] = first_of(i);
  return first;
}

// CMake lets two folders each have a test of one name.
void make_names_unique(std::vector<CtestTest>& tests, const std::vector<bool>& needed) {
  std::set<std::string> taken;
  for (std::size_t i = 0; i < tests.size(); ++i) {
    const std::string name = tests[i].name;
    for (int number = 2; needed[i] && !taken.insert(tests[i].name).second; ++number) {
      tests[i].name = sformat("{} ({})", name, number);
    }
  }
}

}  // namespace

std::vector<bool> order_tests(std::vector<CtestTest>& tests,
                              const std::vector<Relations>& relations) {
  const std::vector<Node> nodes = link(tests, relations);
  refuse_circles(tests, nodes);
  std::vector<bool> needed = find_needed(nodes, relations);
  make_names_unique(tests, needed);
  const std::vector<std::size_t> groups = find_groups(nodes, needed);
  const auto names_of = [&](const Places& places) {
    Strings names;
    for (const std::size_t place : places) {
      if (needed[place]) names.push_back(tests[place].name);
    }
    return names;
  };
  for (std::size_t i = 0; i < tests.size(); ++i) {
    Ordering& ordering = tests[i].setup.ordering;
    ordering.after = names_of(nodes[i].after);
    ordering.setups = names_of(nodes[i].setups);
    ordering.brings = names_of(nodes[i].brings);
    if (groups[i] != i)
      ordering.group = tests[groups[i]].setup.ordering.group = tests[groups[i]].name;
  }
  return needed;
}

}  // namespace kpack
