#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "sources/ctest/ctest_import.hpp"

namespace kpack {
namespace {

using Indices = std::set<std::size_t>;

struct Node {
  Indices after;     // The tests that must end first.
  Indices setups;    // The tests that must pass first.
  Indices brings;    // The tests that are selected along with this test.
  Indices fixtures;  // Those of them that set up or clean up for this test.
};

void add_all(Indices& into, const Indices& more) {
  into.insert(more.begin(), more.end());
}

std::vector<Node> link_tests(const std::vector<CtestTest>& tests) {
  std::map<std::string, Indices> named;
  std::map<std::string, Indices> setups;
  std::map<std::string, Indices> cleanups;
  std::map<std::string, Indices> users;
  for (std::size_t i = 0; i < tests.size(); ++i) {
    named[tests[i].name].insert(i);
    for (const auto& fixture : tests[i].sets_up) setups[fixture].insert(i);
    for (const auto& fixture : tests[i].cleans_up) cleanups[fixture].insert(i);
    for (const auto& fixture : tests[i].requires_fixtures) users[fixture].insert(i);
  }
  std::vector<Node> nodes(tests.size());
  for (std::size_t i = 0; i < tests.size(); ++i) {
    Node& node = nodes[i];
    for (const auto& fixture : tests[i].requires_fixtures) add_all(node.setups, setups[fixture]);
    node.after = node.setups;
    node.fixtures = node.setups;
    for (const auto& fixture : tests[i].requires_fixtures)
      add_all(node.fixtures, cleanups[fixture]);
    for (const auto& name : tests[i].depends) add_all(node.after, named[name]);
    node.brings = node.after;
    add_all(node.brings, node.fixtures);
    for (const auto& fixture : tests[i].cleans_up) {
      add_all(node.after, users[fixture]);
      add_all(node.after, setups[fixture]);
      // ctest lists a fixture's users in the clean-up's DEPENDS, but a clean-up needs none of them.
      for (const std::size_t user : users[fixture]) node.brings.erase(user);
    }
    for (Indices* indices : {&node.after, &node.setups, &node.brings, &node.fixtures})
      indices->erase(i);
  }
  return nodes;
}

void refuse_circles(const std::vector<CtestTest>& tests, const std::vector<Node>& nodes) {
  std::vector<std::size_t> waits_for(nodes.size());
  std::vector<Indices> awaited_by(nodes.size());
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

// Marks the tests in `left`, and all that they bring.
std::vector<bool> with_prerequisites(std::vector<std::size_t> left,
                                     const std::vector<Node>& nodes) {
  std::vector<bool> needed(nodes.size());
  while (!left.empty()) {
    const std::size_t test = left.back();
    left.pop_back();
    if (needed[test]) continue;
    needed[test] = true;
    left.insert(left.end(), nodes[test].brings.begin(), nodes[test].brings.end());
  }
  return needed;
}

std::vector<bool> find_needed(const std::vector<CtestTest>& tests, const std::vector<Node>& nodes) {
  std::vector<std::size_t> wanted;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (tests[i].is_wanted) wanted.push_back(i);
  }
  return with_prerequisites(wanted, nodes);
}

// A test that a fixture DEPENDS on must run wherever the fixture does, and so counts as a fixture.
// But a fixture runs only for other tests, so a test that no other test would bring is none.
std::vector<bool> find_fixtures(const std::vector<Node>& nodes, const std::vector<bool>& needed) {
  Indices used;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (needed[i]) add_all(used, nodes[i].fixtures);
  }
  std::vector<bool> fixtures = with_prerequisites({used.begin(), used.end()}, nodes);
  std::vector<std::size_t> others;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (needed[i] && !fixtures[i]) others.push_back(i);
  }
  const std::vector<bool> brought = with_prerequisites(others, nodes);
  for (std::size_t i = 0; i < nodes.size(); ++i) fixtures[i] = fixtures[i] && brought[i];
  return fixtures;
}

// Returns, for each test, the index of the first test that is tied to it by any chain of DEPENDS. A
// fixture ties no tests together, since each shard can run it.
std::vector<std::size_t> find_groups(const std::vector<Node>& nodes,
                                     const std::vector<bool>& needed,
                                     const std::vector<bool>& fixtures) {
  std::vector<std::size_t> first(nodes.size());
  std::iota(first.begin(), first.end(), 0);
  const auto first_of = [&](std::size_t test) {
    while (first[test] != test) test = first[test] = first[first[test]];
    return test;
  };
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const std::size_t other : needed[i] ? nodes[i].brings : Indices{}) {
      if (fixtures[other]) continue;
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

void order_tests(std::vector<CtestTest>& tests) {
  const std::vector<Node> nodes = link_tests(tests);
  refuse_circles(tests, nodes);
  const std::vector<bool> needed = find_needed(tests, nodes);
  make_names_unique(tests, needed);
  const std::vector<bool> fixtures = find_fixtures(nodes, needed);
  const std::vector<std::size_t> groups = find_groups(nodes, needed, fixtures);
  const auto names_of = [&](const Indices& indices) {
    Strings names;
    for (const std::size_t other : indices) {
      if (needed[other]) names.push_back(tests[other].name);
    }
    return names;
  };
  for (std::size_t i = 0; i < tests.size(); ++i) {
    Ordering& ordering = tests[i].setup.ordering;
    ordering.after = names_of(nodes[i].after);
    ordering.setups = names_of(nodes[i].setups);
    ordering.brings = names_of(nodes[i].brings);
    ordering.is_fixture = fixtures[i];
    if (groups[i] != i)
      ordering.group = tests[groups[i]].setup.ordering.group = tests[groups[i]].name;
  }
  std::size_t index = 0;
  for (CtestTest& test : std::exchange(tests, {})) {
    if (needed[index++]) tests.push_back(std::move(test));
  }
}

}  // namespace kpack
