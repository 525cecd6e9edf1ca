#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cache/eviction.hpp"
#include "cache/library_tree.hpp"
#include "cache/run_entries.hpp"
#include "cache/run_folder.hpp"
#include "cache/run_tree.hpp"
#include "cache/spare_trees.hpp"

namespace kpack {

struct WorkspaceOptions {
  std::string boot_id;
  EditFor edit_for;
  Progress progress;
  std::function<void(const std::string&)> warn;
  // Selects the entries to unpack. If unset, everything is unpacked. When it selects a file that is
  // created for each run, it must also select the folders above that file.
  std::function<bool(const Entry&)> wanted;
  std::uint64_t size_limit = usual_cache_size;
  // Folders, links and placeholders that the run's tree has beside the bundle's entries. A
  // placeholder has the sticky bit. The folders above these entries are made too.
  std::vector<Entry> extras;
  // Whether tests will run in the workspace. Only then is the library tree searched for stray
  // files, and only then is the run's tree worth reusing.
  bool is_for_tests = true;
};

// A bundle, unpacked for one run: a lease on its libraries, and a clean tree of its tests.
class Workspace {
 public:
  Workspace(const Cache& cache, const Bundle& bundle, const WorkspaceOptions& options);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  // Unpacks `bundle` into the first of `places` that works, and returns the workspace. A place
  // whose file system has no locks is tried again last, as a cache for this run alone.
  static std::unique_ptr<Workspace> prepare(std::vector<Place> places, const Bundle& bundle,
                                            const WorkspaceOptions& options);

  // Returns the path at which the bundle's entry `entry` is unpacked.
  [[nodiscard]] std::string path_of(std::string_view entry) const;
  [[nodiscard]] const std::string& run_folder() const { return run_.path(); }
  // The output folder is for the tests to write to, and the scratch folder is for the runner. Both
  // start empty.
  [[nodiscard]] std::string output_folder() const { return join_path(run_.path(), "output"); }
  [[nodiscard]] std::string scratch_folder() const { return join_path(run_.path(), "scratch"); }
  [[nodiscard]] const Cache& cache() const { return cache_; }
  [[nodiscard]] const std::string& library_tree() const { return tree_.path(); }
  // Returns whether the store has the file of `entry`, which belongs to the library tree.
  [[nodiscard]] bool has_stored(const Entry& entry) const {
    return store_.has(tree_.object_for(entry));
  }
  // Returns the bytes that the whole bundle would add: its uncached libraries, and a run's tree.
  [[nodiscard]] std::uint64_t bytes_not_cached() const;
  // Leaves the run's tree for the user to remove, and returns its path.
  std::string keep();
  // Lets a later run have the run's tree, once this object is destroyed. Call this only when no
  // process is left that could still write to the tree.
  void give_tree_back() { gives_tree_back_ = true; }

 private:
  static std::unique_ptr<Workspace> prepare_in(const Place& place, const Bundle& bundle,
                                               const WorkspaceOptions& options);
  bool update_cache(const std::vector<Object>& linked, const WorkspaceOptions& options);
  std::vector<UnpackJob> link_or_copy(const std::vector<Object>& objects);

  std::unique_ptr<OneRunCache> one_run_cache_;  // Declared first, so that it is destroyed last.
  const Bundle& bundle_;
  std::vector<const Entry*> entries_;
  Cache cache_;
  std::optional<SpareSlots> slots_;  // Unset if the run's tree is not for reuse.
  RunFolder run_;
  LibraryTree tree_;
  Store store_;
  std::optional<RunEntries> run_entries_;
  std::optional<RunTree> run_tree_;
  bool gives_tree_back_ = false;
  std::vector<std::pair<Object, std::int64_t>> lent_;  // The writable files, with their ctimes.
};

}  // namespace kpack
