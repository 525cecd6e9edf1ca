// Enforces each suite's Ordering: the suites that it must follow, the fixtures that it needs, its
// locks, and the number of workers that it occupies. A suite is identified by its index.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "run/selection.hpp"

namespace kpack {

class Constraints {
 public:
  Constraints(const std::vector<SuiteOutline>& suites, std::size_t workers);

  // Marks every suite that a marked suite needs, directly or not, unless `may_add` refuses it.
  void add_prerequisites(std::vector<bool>& marked,
                         const std::function<bool(std::size_t)>& may_add) const;

  // A suite is open from when it is known to run until its last process has ended.
  void open(std::size_t suite) { open_.insert(suite); }
  void close(std::size_t suite) { open_.erase(suite); }
  void note_failure(const std::string& id) { failed_.insert(id); }

  // With `alone`, the process needs every worker, whatever its suite declares.
  [[nodiscard]] bool can_start(std::size_t suite, bool alone) const;
  // Returns the id of a failed suite that sets up a fixture for `suite`, or "".
  [[nodiscard]] std::string failed_setup(std::size_t suite) const;
  // Call these as each process of the suite starts and ends.
  void start(std::size_t suite, bool alone);
  void finish(std::size_t suite, bool alone);

 private:
  [[nodiscard]] std::size_t weight_of(std::size_t suite, bool alone) const;

  std::vector<const Ordering*> orderings_;
  std::multimap<std::string, std::size_t> places_;  // By id, which --each-gpu repeats.
  std::size_t workers_;
  std::set<std::size_t> open_;
  std::set<std::string> failed_;  // By id.
  std::set<std::string> locks_;
  std::size_t busy_ = 0;
};

}  // namespace kpack
