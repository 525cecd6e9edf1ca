#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "cache/store.hpp"

namespace kpack {

struct CachePaths {
  std::string tree;  // The library tree.
  std::string runs;  // The folder that holds the tree of each run.
};

// How a dynamic program's file is changed when it is unpacked.
struct ProgramEdit {
  std::string tail;  // The bytes to append, or "" for a static program.
  bool executable_stack = false;
};

using EditFor = std::function<ProgramEdit(const Entry& program, const CachePaths& cache)>;

constexpr const char* lease_suffix = ".lease";
constexpr const char* unpack_lock_suffix = ".unpack";

// The read-only part of a bundle, laid out in its folders and made of hard links into the store.
//
// The tree is named by a digest of all its entries, so a new bundle in which only tests changed
// finds the tree ready. Each run adds the entries that it needs. The tree cannot be evicted while
// this object lives.
//
// A program in the tree, such as a compiler or Triton's ptxas, is edited for the host. So the edits
// count in the name too, and two hosts that share a cache never replace each other's programs.
class LibraryTree {
 public:
  // Takes the shared entries among `entries`, and ignores those that are created for each run.
  LibraryTree(const Cache& cache, const Bundle& bundle, std::vector<const Entry*> entries,
              const EditFor& edit_for);

  [[nodiscard]] const std::string& path() const { return path_; }
  // Returns the entries whose file or link is missing from the tree, or has changed.
  [[nodiscard]] std::vector<const Entry*> faults(const Store& store) const;
  // Removes what tests have left in the tree, unless another run is using it. Returns whether the
  // tree then has no faults.
  bool tidy_and_check(const Store& store);
  // Returns the lock to hold while unpacking, so that only one of many concurrent runs does the
  // work.
  [[nodiscard]] FileLock lock_for_unpacking() const;
  // Recreates the entries `faults` from `store`, which should have their files already.
  void repair(const std::vector<const Entry*>& faults, const Store& store) const;

  [[nodiscard]] Object object_for(const Entry& entry) const;

 private:
  [[nodiscard]] bool is_right(const Entry& entry, const FileStatus& status,
                              const Store& store) const;

  Cache cache_;
  const Bundle& bundle_;
  std::vector<const Entry*> entries_;  // In the order of the index.
  std::string path_;
  std::map<const Entry*, ProgramEdit> edits_;
  FileLock lease_;
};

}  // namespace kpack
