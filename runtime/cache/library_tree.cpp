#include "cache/library_tree.hpp"

#include <algorithm>
#include <atomic>
#include <iterator>
#include <unordered_map>

#include "base/bytes.hpp"
#include "base/files.hpp"
#include "bundle/layout.hpp"
#include "cache/run_folder.hpp"
#include "cache/tree_survey.hpp"

namespace kpack {
namespace {

// `facts` describes the edits of the tree's programs.
std::string name_by_content(const Index& index, std::string facts) {
  std::size_t size = facts.size();
  for (const Entry& entry : index.entries) size += entry.path.size() + sizeof(Digest) + 16;
  facts.reserve(size);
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

std::vector<const Entry*> shared_entries(const Index& index) {
  std::vector<const Entry*> entries;
  entries.reserve(index.entries.size());
  for (const Entry& entry : index.entries) {
    if (!layout::is_per_run(entry.path)) entries.push_back(&entry);
  }
  return entries;
}

using KindsByPath = std::unordered_map<std::string_view, EntryKind>;

// Adds to `strays` the paths below `folder` of `tree` that are not among the `packed` entries. A
// test has left those files there, and the next run must not see them. Unlike a TreeSurvey, this
// walk follows no link that stands in a folder's place, since what it finds is removed.
void find_strays(const std::string& tree, const std::string& folder, const KindsByPath& packed,
                 Strings& strays) {
  for (const auto& name : try_list_folder(join_path(tree, folder))) {
    const std::string path = join_path(folder, name);
    const auto entry = packed.find(path);
    if (entry != packed.end() && entry->second != EntryKind::folder) continue;
    const auto status = link_status_of(join_path(tree, path));
    if (entry != packed.end() && status && S_ISDIR(status->st_mode)) {
      find_strays(tree, path, packed, strays);
    } else {
      strays.push_back(join_path(tree, path));
    }
  }
}

// Removes from `tree` the files that are not in `index`, unless another run is using the tree and
// may have created them.
void remove_strays(const Cache& cache, const std::string& tree, const Index& index) {
  KindsByPath packed;
  for (const Entry& entry : index.entries) {
    if (!layout::is_per_run(entry.path)) packed.emplace(entry.path, entry.kind);
  }
  Strings strays;
  find_strays(tree, "", packed, strays);
  if (strays.empty()) return;
  const auto lease = FileLock::try_exclusive(tree + lease_suffix);
  if (!lease || trees_used_without_lease(cache, boot_id()).contains(name_of(tree))) return;
  for (const auto& path : strays) remove_tree(path);
}

}  // namespace

LibraryTree::LibraryTree(const Cache& cache, const Bundle& bundle,
                         std::vector<const Entry*> entries, const EditFor& edit_for)
    : cache_(cache), bundle_(bundle), entries_(std::move(entries)) {
  std::erase_if(entries_, [](const Entry* entry) { return layout::is_per_run(entry->path); });
  // kpack's own programs are static.
  const auto is_edited = [](const Entry* entry) {
    return entry->kind == EntryKind::program && entry->reason != Reason::loader;
  };
  std::vector<const Entry*> programs;
  std::ranges::copy_if(entries_, std::back_inserter(programs), is_edited);
  std::string edits;
  for (const Entry* program : programs) edits += edit_for(*program, {"", cache.runs()}).tail;
  path_ = join_path(cache.trees(), name_by_content(bundle.index(), std::move(edits)));
  for (const Entry* program : programs) edits_[program] = edit_for(*program, {path_, cache.runs()});
  lease_ = cache.lock(path_ + lease_suffix, FileLock::Mode::shared);
}

Object LibraryTree::object_for(const Entry& entry) const {
  const auto edit = edits_.find(&entry);
  if (edit == edits_.end()) return {&entry, entry.mode & 0555U};
  return {&entry, entry.mode & 0555U, edit->second.tail, edit->second.executable_stack};
}

bool LibraryTree::is_right(const Entry& entry, const FileStatus& status, const Store& store) const {
  return entry.is_file() ? store.is_intact(object_for(entry), status)
                         : read_link(join_path(path_, entry.path)) == entry.target;
}

std::vector<const Entry*> LibraryTree::faults(const Store& store) const {
  std::vector<const Entry*> faults;
  for (const Entry* entry : entries_) {
    if (entry->kind == EntryKind::folder) continue;
    const auto status = link_status_of(join_path(path_, entry->path));
    if (!status || !is_right(*entry, *status, store)) faults.push_back(entry);
  }
  return faults;
}

// An entry that this run does not want may be another run's, and so is no stray.
bool LibraryTree::tidy_and_check(const Store& store) {
  const std::vector<const Entry*> all = shared_entries(bundle_.index());
  const Entry* first = bundle_.index().entries.data();
  std::vector<char> are_right(bundle_.index().entries.size());
  std::atomic<bool> has_false_folder = false;
  const auto see = [&](std::size_t place, const FileStatus& status) {
    const Entry& entry = *all[place];
    if (entry.kind != EntryKind::folder) {
      are_right[static_cast<std::size_t>(&entry - first)] = is_right(entry, status, store) ? 1 : 0;
    } else if (!S_ISDIR(status.st_mode)) {
      has_false_folder = true;
    }
  };
  const std::vector<bool> has_strays = TreeSurvey(all).look(path_, see);
  if (has_false_folder || std::ranges::count(has_strays, true) > 0) {
    lease_ = {};
    remove_strays(cache_, path_, bundle_.index());
    lease_ = cache_.lock(path_ + lease_suffix, FileLock::Mode::shared);
    return faults(store).empty();
  }
  return std::ranges::all_of(entries_, [&](const Entry* entry) {
    return entry->kind == EntryKind::folder ||
           are_right[static_cast<std::size_t>(entry - first)] != 0;
  });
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
