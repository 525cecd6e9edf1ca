// The trees that finished runs have left for later runs.
//
// A run takes a spare tree by renaming it to the run's own folder, so only one run can have it, and
// gives the tree back in the same way. A run that is killed gives nothing back: its tests may not
// have died yet, and so its tree is swept like any other.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/digest.hpp"
#include "cache/places.hpp"

namespace kpack {

std::string spares_folder_of(const Cache& cache);

// The places for one project's spare trees on this boot. Runs side by side need a tree each.
class SpareSlots {
 public:
  SpareSlots(const Cache& cache, const std::string& boot_id, const Digest& project);

  // Moves a spare tree to the path `folder`, if there is one, and returns whether there was.
  [[nodiscard]] bool take(const std::string& folder) const;
  // Moves `folder` to a free slot, if there is one.
  void give(const std::string& folder) const;

 private:
  std::string prefix_;
};

struct SpareTree {
  std::string path;
  std::int64_t last_use = 0;  // In nanoseconds.
  std::uint64_t bytes = 0;
};

// Returns the spare trees of `cache`, the most recently used first.
std::vector<SpareTree> spare_trees_in(const Cache& cache);
// Removes `tree`, unless a run has taken it.
void remove_spare_tree(const Cache& cache, const std::string& boot_id, const SpareTree& tree);
// Removes the trees that have been unused for long, and those past the most that a cache keeps.
// Returns the others.
std::vector<SpareTree> remove_old_spare_trees(const Cache& cache, const std::string& boot_id);

}  // namespace kpack
