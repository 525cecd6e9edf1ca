#include "cache/library_tree.hpp"

#include "base/bytes.hpp"
#include "base/files.hpp"
#include "bundle/layout.hpp"

namespace kpack {
namespace {

std::vector<const Entry*> shared_among(std::vector<const Entry*> entries) {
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
    append(facts, entry.twin);
  }
  return digest_of(facts).hex();
}

}  // namespace

LibraryTree::LibraryTree(const Cache& cache, const Bundle& bundle,
                         std::vector<const Entry*> entries)
    : cache_(cache),
      bundle_(bundle),
      entries_(shared_among(std::move(entries))),
      path_(join_path(cache.trees(), name_by_content(bundle.index()))),
      lease_(cache.lock(path_ + lease_suffix, FileLock::Mode::shared)) {}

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
    // Checking the store's file again has also mended this name, if it is a link to that file.
    if (entry->is_file() && store.is_intact(object_for(*entry), path)) continue;
    make_folders(parent_of(path), S_IRWXU);
    if (const auto status = link_status_of(path); status && S_ISDIR(status->st_mode))
      remove_tree(path);
    // Another run may be using the tree, and must never find a name missing.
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
