// A library tree is in use while its lease is held. An object is in use while a tree or a run has a
// hard link to it. Adding or removing a link sets a file's ctime, so the ctime is an object's last
// use.
#include "cache/eviction.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/user_input.hpp"
#include "cache/library_tree.hpp"
#include "cache/run_folder.hpp"
#include "cache/spare_trees.hpp"

namespace kpack {
namespace {

// The time of the last use, in nanoseconds, and the path of an object or a tree.
using Candidates = std::vector<std::pair<std::int64_t, std::string>>;

// Adds the library trees to `candidates`. A lease file without a tree, which a run leaves if it is
// killed early, counts as a tree too.
void add_trees(const Cache& cache, const std::string& boot_id, Candidates& candidates) {
  std::set<std::string> skipped = trees_used_without_lease(cache, boot_id);
  for (const auto& file : list_folder(cache.trees())) {
    const std::string name = file.substr(0, file.find('.'));
    if (!is_named_by_digest(name) || !skipped.insert(name).second) continue;
    const std::string tree = join_path(cache.trees(), name);
    const auto lease = link_status_of(tree + lease_suffix);
    candidates.emplace_back(lease ? modified_at(*lease) : 0, tree);
  }
}

// Removes the store's file `object` unless it has another link, and returns the bytes freed.
std::uint64_t remove_if_unlinked(const std::string& object) {
  const auto status = link_status_of(object);
  const bool removed = status && status->st_nlink == 1 && unlink(object.c_str()) == 0;
  if (removed) unlink(stamp_file_of(object).c_str());
  return removed ? static_cast<std::uint64_t>(status->st_size) : 0;
}

}  // namespace

std::uint64_t cache_size_limit(const Environment& environment) {
  const auto text = environment.get("KPACK_CACHE_SIZE");
  if (!text) return usual_cache_size;
  if (const auto size = parse_size(*text)) return *size;
  throw usage_error(sformat("KPACK_CACHE_SIZE is {}, which is no size", shell_quote(*text)),
                    "give a number with its unit, such as 5GB or 500MiB");
}

void evict(const Cache& cache, const std::string& boot_id, std::uint64_t limit) {
  std::uint64_t size = 0;
  Candidates candidates;
  Strings linked;
  for (const auto& name : list_folder(cache.objects())) {
    const std::string path = join_path(cache.objects(), name);
    const auto status = link_status_of(path);
    if (!status || !is_named_by_digest(name)) continue;
    size += static_cast<std::uint64_t>(status->st_size);
    if (status->st_nlink == 1) {
      candidates.emplace_back(status->st_ctime * 1'000'000'000 + status->st_ctim.tv_nsec, path);
    } else {
      linked.push_back(path);
    }
  }
  std::map<std::string, SpareTree> spares;
  for (const SpareTree& tree : remove_old_spare_trees(cache, boot_id)) {
    size += tree.bytes;
    candidates.emplace_back(tree.last_use, tree.path);
    spares.emplace(tree.path, tree);
  }
  const auto fits = [&] { return limit > 0 && size <= limit; };
  if (fits()) return;
  add_trees(cache, boot_id, candidates);
  std::ranges::sort(candidates);
  for (const auto& [last_use, path] : candidates) {
    if (fits()) return;
    if (is_within(path, cache.objects())) {
      size -= std::min(size, remove_if_unlinked(path));
    } else if (const auto spare = spares.find(path); spare != spares.end()) {
      remove_spare_tree(cache, boot_id, spare->second);
      size -= std::min(size, spare->second.bytes);
    } else if (const auto lease = FileLock::try_exclusive(path + lease_suffix)) {
      remove_tree(join_path(cache.compiled(), name_of(path)));
      for (const char* suffix : {"", unpack_lock_suffix, lease_suffix}) remove_tree(path + suffix);
      for (const auto& object : linked) size -= std::min(size, remove_if_unlinked(object));
    }
  }
}

}  // namespace kpack
