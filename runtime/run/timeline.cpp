#include "run/timeline.hpp"

#include <algorithm>

namespace kpack {

// The clock may advance in steps, so a time equal to a sighting's edge may lie on either side.
std::string Lifetime::case_at(std::int64_t time) const {
  const auto sighting = std::ranges::upper_bound(sightings, time, {}, &Sighting::last);
  return sighting != sightings.end() && sighting->first < time ? sighting->name : "";
}

Lifetime& Timeline::add(std::size_t worker, Lifetime lifetime) {
  return by_worker_[worker].emplace_back(std::move(lifetime));
}

std::vector<const Lifetime*> Timeline::alive_at(std::int64_t time) const {
  std::vector<const Lifetime*> alive;
  for (const auto& [worker, lifetimes] : by_worker_) {
    for (auto each = std::ranges::lower_bound(lifetimes, time, {}, &Lifetime::ended);
         each != lifetimes.end() && each->began <= time; ++each)
      alive.push_back(&*each);
  }
  return alive;
}

}  // namespace kpack
