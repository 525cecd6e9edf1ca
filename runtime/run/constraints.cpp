#include "run/constraints.hpp"

#include <algorithm>

namespace kpack {

Constraints::Constraints(const std::vector<SuiteOutline>& suites, std::size_t workers)
    : workers_(workers) {
  for (const SuiteOutline& suite : suites) {
    places_.emplace(suite.id, orderings_.size());
    orderings_.push_back(&suite.setup().ordering);
  }
}

void Constraints::add_prerequisites(std::vector<bool>& marked,
                                    const std::function<bool(std::size_t)>& may_add) const {
  std::vector<std::size_t> left;
  for (std::size_t suite = 0; suite < marked.size(); ++suite) {
    if (marked[suite]) left.push_back(suite);
  }
  while (!left.empty()) {
    const Ordering& ordering = *orderings_[left.back()];
    left.pop_back();
    for (const auto& id : ordering.brings) {
      for (auto [other, last] = places_.equal_range(id); other != last; ++other) {
        if (marked[other->second] || !may_add(other->second)) continue;
        marked[other->second] = true;
        left.push_back(other->second);
      }
    }
  }
}

bool Constraints::can_start(std::size_t suite, bool alone) const {
  const Ordering& ordering = *orderings_[suite];
  const auto is_open = [&](const std::string& id) {
    const auto [first, last] = places_.equal_range(id);
    return std::any_of(first, last, [&](auto& other) { return open_.contains(other.second); });
  };
  const auto is_held = [&](const std::string& lock) { return locks_.contains(lock); };
  return busy_ + weight_of(suite, alone) <= workers_ &&
         std::ranges::none_of(ordering.locks, is_held) &&
         std::ranges::none_of(ordering.after, is_open);
}

std::string Constraints::failed_setup(std::size_t suite) const {
  for (const auto& id : orderings_[suite]->setups) {
    if (failed_.contains(id)) return id;
  }
  return {};
}

void Constraints::start(std::size_t suite, bool alone) {
  busy_ += weight_of(suite, alone);
  locks_.insert(orderings_[suite]->locks.begin(), orderings_[suite]->locks.end());
}

void Constraints::finish(std::size_t suite, bool alone) {
  busy_ -= weight_of(suite, alone);
  for (const auto& name : orderings_[suite]->locks) locks_.erase(name);
}

// The number of workers that a process occupies. A suite that asks for too many runs alone.
std::size_t Constraints::weight_of(std::size_t suite, bool alone) const {
  const Ordering& ordering = *orderings_[suite];
  return alone || ordering.serial ? workers_ : std::min(ordering.processors, workers_);
}

}  // namespace kpack
