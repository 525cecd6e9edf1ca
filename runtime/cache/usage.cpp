#include "cache/usage.hpp"

#include <algorithm>
#include <map>

#include "base/files.hpp"
#include "cache/library_tree.hpp"
#include "cache/run_folder.hpp"

namespace kpack {
namespace {

using NamesBySize = std::multimap<std::uint64_t, std::string, std::greater<>>;

// Adds the regular files at or below `path` to `files`, and ignores files that vanish meanwhile.
void add_files(const std::string& path, NamesBySize& files) {
  const auto status = link_status_of(path);
  if (status && S_ISREG(status->st_mode)) files.emplace(status->st_size, name_of(path));
  if (!status || !S_ISDIR(status->st_mode)) return;
  for (const auto& child : paths_matching(path, "*")) add_files(child, files);
}

TreeUsage measure_tree(const std::string& path, bool is_noted) {
  const std::string lease = path + lease_suffix;
  const auto status = link_status_of(lease);
  TreeUsage tree{.last_used = status ? status->st_mtime : 0,
                 .in_use = is_noted || (status && !FileLock::try_exclusive(lease))};
  NamesBySize files;
  add_files(path, files);
  for (const auto& [size, name] : files) {
    tree.bytes += size;
    tree.largest.push_back(name);
  }
  return tree;
}

}  // namespace

CacheUsage measure_cache(const Cache& cache, const std::string& boot_id) {
  NamesBySize objects;
  add_files(cache.objects(), objects);
  CacheUsage usage{.files = objects.size()};
  for (const auto& [size, name] : objects) usage.bytes += size;
  const auto noted = trees_used_without_lease(cache, boot_id);
  for (const auto& path : paths_matching(cache.trees(), "*")) {
    if (is_folder(path)) usage.trees.push_back(measure_tree(path, noted.contains(name_of(path))));
  }
  std::ranges::sort(usage.trees, std::greater<>(), &TreeUsage::last_used);
  for (const auto& path : paths_matching(cache.runs(), "*")) {
    if (is_kept_run(path)) usage.kept_runs.push_back(path);
  }
  return usage;
}

}  // namespace kpack
