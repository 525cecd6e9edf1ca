#include "cache/workspace.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/lists.hpp"
#include "bundle/layout.hpp"

namespace kpack {
namespace {

// Returns whether `entry` is hard-linked from `store`, rather than unpacked for each run. Small
// data files skip the store, since decoding one frame is quicker than copying the many files in it.
bool is_linked(const Entry& entry, const Store& store) {
  if (entry.kind != EntryKind::data) return entry.is_file();
  return entry.size >= large_file &&
         (store.notices_writes() || !Object{&entry, entry.mode}.is_writable());
}

std::vector<const Entry*> wanted_entries(const Index& index, const WorkspaceOptions& options) {
  std::vector<const Entry*> entries;
  for (const Entry& entry : index.entries) {
    if (!options.wanted || options.wanted(entry)) entries.push_back(&entry);
  }
  return entries;
}

std::vector<const Entry*> unlinked_entries(std::vector<const Entry*> entries, const Store& store) {
  std::erase_if(entries, [&](const Entry* entry) {
    return !layout::is_per_run(entry->path) || is_linked(*entry, store);
  });
  return entries;
}

std::vector<Object> objects_to_link(const std::vector<const Entry*>& entries, const Store& store,
                                    const CachePaths& cache, const WorkspaceOptions& options) {
  std::vector<Object> objects;
  for (const Entry* entry : entries) {
    if (!layout::is_per_run(entry->path) || !is_linked(*entry, store)) continue;
    ProgramEdit edit =
        entry->kind == EntryKind::program ? options.edit_for(*entry, cache) : ProgramEdit{};
    objects.push_back({entry, entry->kind == EntryKind::data ? entry->mode : entry->mode & 0555U,
                       std::move(edit.tail), edit.executable_stack});
  }
  return objects;
}

// If two files have one size and one time, a test could `cp -p` one over the other, and the store
// would not notice. Removes such files from `objects`, and returns them.
std::vector<Object> take_lookalikes(std::vector<Object>& objects) {
  std::map<std::pair<std::uint64_t, std::int64_t>, std::set<std::uint64_t>> contents;
  const auto contents_like = [&](const Object& object) -> auto& {
    return contents[{object.entry->size + object.tail.size(), object.entry->modified.value_or(0)}];
  };
  for (const Object& object : objects) contents_like(object).insert(object.entry->digest.low);
  std::vector<Object> lookalikes;
  std::erase_if(objects, [&](const Object& object) {
    const bool is_at_risk = object.entry->modified && (object.is_writable() || geteuid() == 0) &&
                            contents_like(object).size() > 1;
    if (is_at_risk) lookalikes.push_back(object);
    return is_at_risk;
  });
  return lookalikes;
}

// Bundles of the same folders on the build machine mostly have the same files.
std::optional<SpareSlots> slots_for(const Cache& cache, const Manifest& manifest,
                                    const WorkspaceOptions& options) {
  if (!options.is_for_tests || !cache.is_shared) return std::nullopt;
  std::string roots = manifest.paths.project;
  for (const auto& [old_path, entry] : manifest.paths.entries) {
    if (layout::is_the_users(entry)) roots += '\0' + old_path;
  }
  return SpareSlots(cache, options.boot_id, digest_of(roots));
}

}  // namespace

Workspace::Workspace(const Cache& cache, const Bundle& bundle, const WorkspaceOptions& options)
    : bundle_(bundle),
      entries_(wanted_entries(bundle.index(), options)),
      cache_(cache),
      slots_(slots_for(cache, bundle.manifest(), options)),
      run_(cache, options.boot_id,
           [this](const auto& path) { return slots_ && slots_->take(path); }),
      tree_(cache, bundle, entries_, options.edit_for),
      store_(cache, options.boot_id, scratch_folder()) {
  run_.note_tree(name_of(tree_.path()));
  if (!store_.notices_writes()) slots_.reset();
  std::vector<Entry> extras;
  for (const auto& path : {scratch_folder(), output_folder()})
    extras.push_back({.path = name_of(path), .kind = EntryKind::folder, .mode = S_IRWXU});
  append(extras, options.extras);
  run_entries_.emplace(unlinked_entries(entries_, store_), extras, tree_.path());
  run_tree_.emplace(run_.path(), run_entries_->list(), options.boot_id);
  std::vector<UnpackJob> copies = lay_out(run_tree_->missing(), run_.path());
  auto linked = objects_to_link(entries_, store_, {tree_.path(), cache.runs()}, options);
  const auto copied = take_lookalikes(linked);
  for (const Object& object : linked) {
    if (object.is_writable()) store_.discard_if_abandoned(object);
  }
  const bool grew = update_cache(linked, options);
  append(copies, link_or_copy(linked));
  for (const Object& object : copied)
    copies.push_back(store_.copy_job(object, path_of(object.entry->path)));
  unpack(bundle_, copies);
  if (run_tree_->size() > options.size_limit) slots_.reset();
  if (slots_) run_tree_->seal();
  if ((grew || (slots_ && run_tree_->is_new())) && cache.is_shared)
    evict(cache, options.boot_id, options.size_limit);
}

Workspace::~Workspace() {
  // A test may write to a file and then put its time back. It cannot put the ctime back.
  for (const auto& [object, changed] : lent_) {
    if (store_.last_change_of(object) != changed) {
      store_.discard(object);
    } else if (gives_tree_back_) {
      store_.end_loan(object);
    }
  }
  try {
    if (gives_tree_back_ && slots_ && run_tree_->save()) slots_->give(run_.path());
  } catch (const Error&) {
    return;  // The tree is removed instead, which only costs the next run time.
  }
}

std::unique_ptr<Workspace> Workspace::prepare_in(const Place& place, const Bundle& bundle,
                                                 const WorkspaceOptions& options) {
  if (!place.is_for_one_run) return std::make_unique<Workspace>(open_cache(place), bundle, options);
  if (!place.in_shared_folder) check_private(place.path, true);
  auto cache = std::make_unique<OneRunCache>(place.path, options.boot_id);
  auto workspace = std::make_unique<Workspace>(cache->open(), bundle, options);
  workspace->one_run_cache_ = std::move(cache);
  return workspace;
}

std::unique_ptr<Workspace> Workspace::prepare(std::vector<Place> places, const Bundle& bundle,
                                              const WorkspaceOptions& options) {
  std::string refusals;
  for (std::size_t next = 0; next < places.size(); ++next) {
    const Place place = places[next];
    try {
      return prepare_in(place, bundle, options);
    } catch (const Error& error) {
      if (error.fault() == Fault::damaged) throw;
      if (means_no_lock_support(error) && !place.is_for_one_run)
        places.push_back({.path = place.path, .is_for_one_run = true});
      refusals += sformat("\n  {}: {}", place.path, error.what());
      if (place.chosen_by_user && options.warn) {
        options.warn(sformat("KPACK_CACHE_DIR ({}) is not used: {}", place.path, error.what()));
      }
    }
  }
  std::uint64_t needed = 0;
  for (const Entry& entry : bundle.index().entries) needed += entry.size;
  throw Error("found no place to unpack into" + refusals,
              sformat("set KPACK_CACHE_DIR to a folder of your own, with {} free, from which "
                      "programs may run",
                      human_size(needed)));
}

std::string Workspace::path_of(std::string_view entry) const {
  return join_path(layout::is_per_run(entry) ? run_.path() : tree_.path(), entry);
}

std::uint64_t Workspace::bytes_not_cached() const {
  std::uint64_t bytes = 0;
  for (const Entry& entry : bundle_.index().entries) {
    if (!entry.is_file() || is_within(entry.path, layout::licences)) continue;
    if (layout::is_per_run(entry.path) || !has_stored(entry)) bytes += entry.size;
  }
  return bytes;
}

std::string Workspace::keep() {
  run_.keep();
  lent_.clear();  // The user may change these files later, so their loans never end.
  slots_.reset();
  return one_run_cache_ ? one_run_cache_->keep() : run_.path();
}

// Brings the store and the library tree up to date, and returns whether there was anything to do. A
// warm start takes no lock here.
bool Workspace::update_cache(const std::vector<Object>& linked, const WorkspaceOptions& options) {
  const auto stored = [&](const Object& object) { return store_.has(object); };
  const bool is_whole =
      options.is_for_tests ? tree_.tidy_and_check(store_) : tree_.faults(store_).empty();
  if (is_whole && std::ranges::all_of(linked, stored)) return false;
  const FileLock lock = tree_.lock_for_unpacking();
  const auto faults = tree_.faults(store_);
  std::vector<Object> needed = linked;
  for (const Entry* entry : faults) {
    if (entry->is_file()) needed.push_back(tree_.object_for(*entry));
  }
  store_.fill(bundle_, needed, [&](std::uint64_t done, std::uint64_t total) {
    lock.touch();
    if (options.progress) options.progress(done, total);
  });
  tree_.repair(faults, store_);
  return true;
}

// Returns the jobs that copy those `objects` which cannot be linked into the run's tree.
std::vector<UnpackJob> Workspace::link_or_copy(const std::vector<Object>& objects) {
  std::vector<UnpackJob> copies;
  for (const Object& object : objects) {
    const std::string path = path_of(object.entry->path);
    const bool is_link = store_.link(object, path);
    if (is_link && !object.is_writable()) continue;
    if (is_link && store_.begin_loan(object)) {
      lent_.emplace_back(object, store_.last_change_of(object));
      continue;
    }
    if (is_link) store_.discard(object);
    unlink(path.c_str());
    copies.push_back(store_.copy_job(object, path));
  }
  return copies;
}

}  // namespace kpack
