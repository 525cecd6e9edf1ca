#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "bundle/bundle.hpp"
#include "bundle/progress.hpp"
#include "cache/eviction.hpp"
#include "cache/library_tree.hpp"
#include "cache/one_run_cache.hpp"
#include "cache/places.hpp"
#include "cache/run_folder.hpp"
#include "cache/store.hpp"

namespace kpack {

struct CachePaths {
  std::string tree;  // The library tree.
  std::string runs;  // The folder that holds the tree of each run.
};

struct WorkspaceOptions {
  std::string boot_id;
  // What to append to a program. Nothing, for a static one.
  std::function<std::string(const Entry& program, const CachePaths& cache)> tail_for;
  Progress progress;
  std::function<void(const std::string&)> warn;
  // Without it, all is unpacked. It must want the folders above a file that is made for each run.
  std::function<bool(const Entry&)> wanted;
  std::uint64_t size_limit = usual_cache_size;
};

// A bundle, unpacked for one run: a lease on its libraries, and a fresh tree of its tests.
class Workspace {
 public:
  Workspace(const Cache& cache, const Bundle& bundle, const WorkspaceOptions& options);

  // Takes the first place that works. Those without locks come last, and for this run alone.
  static std::unique_ptr<Workspace> prepare(std::vector<Place> places, const Bundle& bundle,
                                            const WorkspaceOptions& options);

  // Where an entry of the bundle lies.
  [[nodiscard]] std::string path_of(std::string_view entry) const;
  // Both are empty at first. One is for the tests to write to, and one for the runner.
  [[nodiscard]] std::string output_folder() const { return join_path(run_.path(), "output"); }
  [[nodiscard]] std::string scratch_folder() const { return join_path(run_.path(), "scratch"); }
  [[nodiscard]] const Cache& cache() const { return cache_; }
  // What the whole bundle's libraries would add to the cache, and its tests to a run's tree.
  [[nodiscard]] std::uint64_t bytes_not_cached() const;
  // Leaves the run's tree in place for good, and gives its path.
  std::string keep();

 private:
  static std::unique_ptr<Workspace> prepare_in(const Place& place, const Bundle& bundle,
                                               const WorkspaceOptions& options);
  bool update_cache(const std::vector<Object>& linked, const Progress& progress) const;
  void make_run_tree(const std::vector<Object>& linked) const;

  std::unique_ptr<OneRunCache> one_run_cache_;  // It goes last.
  const Bundle& bundle_;
  std::vector<const Entry*> entries_;
  Cache cache_;
  RunFolder run_;
  LibraryTree tree_;
  Store store_;
};

}  // namespace kpack
