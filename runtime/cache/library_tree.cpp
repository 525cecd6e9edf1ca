#include "cache/library_tree.hpp"

#include <unordered_set>

#include "base/bytes.hpp"
#include "base/files.hpp"
#include "bundle/layout.hpp"
#include "cache/run_folder.hpp"

namespace kpack {
namespace {

std::vector<const Entry*> shared_entries(std::vector<const Entry*> entries) {
  std::erase_if(entries, [](const Entry* entry) { return layout::is_per_run(entry->path); });
  return entries;
}

std::string name_by_content(const Index& index) {
  std::string facts;
  for (const Entry& entry : index.entries) {
    if (layout::is_per_run(entry.path)) continue;
    append_text(facts, entry.path);
    append_text(facts, entry.target);
    append(facts, entry.mode);
    append(facts, entry.digest);
    append(facts, entry.duplicate_index);
  }
  return digest_of(facts).hex();
}

// Finds the files that a test has left in a library tree, which the next run must not see.
class StrayFileFinder {
 public:
  StrayFileFinder(const std::string& tree, const Index& index) : tree_(tree) {
    for (const Entry& entry : index.entries) {
      if (layout::is_per_run(entry.path)) continue;
      std::string_view path = entry.path;
      (entry.kind == EntryKind::folder ? folders_ : files_).insert(path);
      while (contains(path, "/")) {
        path = path.substr(0, path.rfind('/'));
        if (!folders_.insert(path).second) break;
      }
    }
  }

  void find(const std::string& folder, Strings& found) const {
    for (const auto& name : try_list_folder(join_path(tree_, folder))) {
      const std::string path = folder.empty() ? name : join_path(folder, name);
      if (files_.contains(path)) continue;
      const auto status = link_status_of(join_path(tree_, path));
      if (status && S_ISDIR(status->st_mode) && folders_.contains(path)) {
        find(path, found);
      } else {
        found.push_back(join_path(tree_, path));
      }
    }
  }

 private:
  const std::string& tree_;
  std::unordered_set<std::string_view> folders_;
  std::unordered_set<std::string_view> files_;
};

// Removes from `tree` the files that are not in `index`, unless another run is using the tree and
// may have created them.
void remove_strays(const Cache& cache, const std::string& tree, const Index& index) {
  Strings strays;
  StrayFileFinder(tree, index).find("", strays);
  if (strays.empty()) return;
  const auto lease = FileLock::try_exclusive(tree + lease_suffix);
  if (!lease || trees_used_without_lease(cache, boot_id()).contains(name_of(tree))) return;
  for (const auto& path : strays) remove_tree(path);
}

}  // namespace

LibraryTree::LibraryTree(const Cache& cache, const Bundle& bundle,
                         std::vector<const Entry*> entries)
    : cache_(cache),
      bundle_(bundle),
      entries_(shared_entries(std::move(entries))),
      path_(join_path(cache.trees(), name_by_content(bundle.index()))) {
  remove_strays(cache, path_, bundle.index());
  lease_ = cache.lock(path_ + lease_suffix, FileLock::Mode::shared);
}

Object LibraryTree::object_for(const Entry& entry) {
  return {&entry, entry.mode & 0555U};
}

std::vector<const Entry*> LibraryTree::faults(const Store& store) const {
  std::vector<const Entry*> faults;
  for (const Entry* entry : entries_) {
    if (entry->kind == EntryKind::folder) continue;
    const std::string path = join_path(path_, entry->path);
    const bool right = entry->is_file() ? store.is_intact(object_for(*entry), path)
                                        : read_link(path) == entry->target;
    if (!right) faults.push_back(entry);
  }
  return faults;
}

FileLock LibraryTree::lock_for_unpacking() const {
  return cache_.lock(path_ + unpack_lock_suffix, FileLock::Mode::exclusive);
}

void LibraryTree::repair(const std::vector<const Entry*>& faults, const Store& store) const {
  std::vector<UnpackJob> copies;
  for (const Entry* entry : faults) {
    const std::string path = join_path(path_, entry->path);
    // If this path is a hard link into the store, verifying the store's file has repaired it too.
    if (entry->is_file() && store.is_intact(object_for(*entry), path)) continue;
    make_folders(parent_of(path), S_IRWXU);
    if (const auto status = link_status_of(path); status && S_ISDIR(status->st_mode))
      remove_tree(path);
    // Replace by renaming, since another run may be using the tree and must never miss a file.
    const std::string staged = store.staging_path();
    if (!entry->is_file()) {
      make_link(entry->target, staged);
    } else if (!store.link(object_for(*entry), staged)) {
      copies.push_back(store.copy_job(object_for(*entry), path));
      continue;
    }
    rename_file(staged, path);
  }
  unpack(bundle_, copies);
}

}  // namespace kpack
