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

// The read-only part of a bundle, in its folder layout, made of hard links into the store.
// It is named by all that it can hold, so a new bundle in which only tests changed finds it ready.
// Each run adds what it needs.
// It cannot be evicted while this object lives.
class LibraryTree {
 public:
  // Of the entries, it takes those that are not made for each run.
  LibraryTree(const Cache& cache, const Bundle& bundle, std::vector<const Entry*> entries);

  [[nodiscard]] const std::string& path() const { return path_; }
  // The files and links that are missing, or have changed.
  [[nodiscard]] std::vector<const Entry*> faults(const Store& store) const;
  // Held while unpacking, so that of many starts at once only one does the work.
  [[nodiscard]] FileLock lock_for_unpacking() const;
  // The store should have the files already.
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
