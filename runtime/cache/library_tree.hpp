#pragma once

#include <string>
#include <vector>

#include "bundle/bundle.hpp"
#include "cache/lock.hpp"
#include "cache/places.hpp"
#include "cache/store.hpp"

namespace kpack {

constexpr const char* lease_suffix = ".lease";
constexpr const char* unpack_lock_suffix = ".unpack";

// The read-only part of a bundle, laid out in its folders and made of hard links into the store.
//
// The tree is named by a digest of all its entries, so a new bundle in which only tests changed
// finds the tree ready. Each run adds the entries that it needs. The tree cannot be evicted while
// this object lives.
class LibraryTree {
 public:
  // Takes the shared entries among `entries`, and ignores those that are created for each run.
  LibraryTree(const Cache& cache, const Bundle& bundle, std::vector<const Entry*> entries);

  [[nodiscard]] const std::string& path() const { return path_; }
  // Returns the entries whose file or link is missing from the tree, or has changed.
  [[nodiscard]] std::vector<const Entry*> faults(const Store& store) const;
  // Returns the lock to hold while unpacking, so that only one of many concurrent runs does the
  // work.
  [[nodiscard]] FileLock lock_for_unpacking() const;
  // Recreates the entries `faults` from `store`, which should have their files already.
  void repair(const std::vector<const Entry*>& faults, const Store& store) const;

  static Object object_for(const Entry& entry);

 private:
  Cache cache_;
  const Bundle& bundle_;
  std::vector<const Entry*> entries_;
  std::string path_;
  FileLock lease_;
};

}  // namespace kpack
