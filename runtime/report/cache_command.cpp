#include "report/cache_command.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/files.hpp"
#include "base/format.hpp"
#include "cache/eviction.hpp"
#include "cache/history.hpp"
#include "cache/kept_folder.hpp"
#include "cache/library_tree.hpp"
#include "cache/run_folder.hpp"
#include "cache/spare_trees.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

std::string describe_age(time_t when) {
  const auto minutes =
      static_cast<std::size_t>(std::max<time_t>(std::time(nullptr) - when, 0) / 60);
  const std::size_t hours = minutes / 60;
  if (hours >= 48) return sformat("{} days ago", hours / 24);
  return (hours > 0 ? count_of(hours, "hour") : count_of(minutes, "minute")) + " ago";
}

// The regular files at or below a path. Files that vanish during the walk are ignored.
struct FileSizes {
  std::multimap<std::uint64_t, std::string, std::greater<>> names;  // From the largest file down.
  std::uint64_t bytes = 0;

  explicit FileSizes(const std::string& path) { add(path); }
  void add(const std::string& path) {
    const auto status = link_status_of(path);
    if (status && S_ISREG(status->st_mode))
      bytes += names.emplace(status->st_size, name_of(path))->first;
    if (!status || !S_ISDIR(status->st_mode)) return;
    for (const auto& child : paths_matching(path, "*")) add(child);
  }
};

// Returns the bytes that KPACK_CACHE_SIZE limits.
std::uint64_t size_of(const Cache& cache) {
  std::uint64_t bytes = FileSizes(cache.objects()).bytes;
  for (const SpareTree& tree : spare_trees_in(cache)) bytes += tree.bytes;
  return bytes;
}

// Prints the size of the store, and then each library tree, the most recently used first. A tree's
// size includes the files that it shares with other trees.
void list(const Cache& cache, std::uint64_t limit) {
  const FileSizes store(cache.objects());
  print_line(sformat("{}: {} in {}, of at most {}", parent_of(cache.path), human_size(store.bytes),
                     count_of(store.names.size(), "file"), human_size(limit)));
  const auto used_without_lease = trees_used_without_lease(cache, boot_id());
  std::multimap<time_t, std::string, std::greater<>> lines;
  for (const auto& path : paths_matching(cache.trees(), "*")) {
    if (!is_folder(path)) continue;
    const auto lease = link_status_of(path + lease_suffix);
    const time_t last_use = lease ? lease->st_mtime : 0;
    const bool in_use = used_without_lease.contains(name_of(path)) ||
                        (lease && !FileLock::try_exclusive(path + lease_suffix));
    const FileSizes tree(path);
    Strings largest;
    for (const auto& [size, name] : tree.names) largest.push_back(name);
    lines.emplace(last_use,
                  sformat("  {:>9}  {:<14}  {}", human_size(tree.bytes),
                          in_use ? "in use" : describe_age(last_use), some_of(largest, 3)));
  }
  for (const SpareTree& tree : spare_trees_in(cache)) {
    const time_t last_use = tree.last_use / 1'000'000'000;
    lines.emplace(last_use, sformat("  {:>9}  {:<14}  a spare tree of tests",
                                    human_size(tree.bytes), describe_age(last_use)));
  }
  for (const auto& [last_use, line] : lines) print_line(line);
}

void shrink(const Cache& cache, std::uint64_t limit) {
  const std::uint64_t before = size_of(cache);
  sweep_runs(cache, boot_id());
  evict(cache, boot_id(), limit);
  const std::uint64_t after = size_of(cache);
  print_line(sformat("{}: removed {}; {} {}", parent_of(cache.path),
                     human_size(before - std::min(before, after)), human_size(after),
                     after > limit ? "is in use, and stays" : "is left"));
}

// Acts on the folders in `parent` in which runs have kept their tests' files.
void apply_to_kept_files(const std::string& action, const std::string& parent, KeepLimits limits) {
  const std::vector<KeptRun> before = kept_runs_in(parent);
  if (action != "list") prune_kept_runs(parent, action == "clear" ? KeepLimits{0, 0} : limits);
  for (const KeptRun& run : before) {
    const bool is_gone = !is_folder(run.path);
    if (action == "prune" && !is_gone) continue;
    print_line(sformat("  {:>9}  {:<14}  {}: {}", human_size(run.bytes),
                       describe_age(run.ended / 1'000'000'000),
                       is_gone ? "removed the kept files" : "kept files", run.path));
  }
}

void apply_action(const std::string& action, const Cache& cache, std::uint64_t limit) {
  if (action == "list") list(cache, limit);
  if (action == "prune") shrink(cache, limit);
  if (action == "clear") {
    clear_histories(cache);
    shrink(cache, 0);
  }
  for (const auto& path : paths_matching(cache.runs(), "*")) {
    if (is_kept_run(path)) print_line("  left by --keep, for you to remove: " + path);
  }
}

}  // namespace

void run_cache_command(const std::string& action) {
  if (!contains(Strings{"list", "prune", "clear"}, action)) {
    throw usage_error(sformat("the cache has no action {}", shell_quote(action)),
                      "give list, prune or clear");
  }
  const Environment environment = Environment::inherited();
  const std::uint64_t limit = cache_size_limit(environment);
  const KeepLimits kept_limits = keep_limits(environment);
  std::vector<Place> places = cache_places(environment);
  std::vector<Place> places_to_sweep = one_run_places(environment);
  if (places.front().chosen_by_user) {
    places.resize(1);
    places_to_sweep.clear();
  }
  places_to_sweep.insert(places_to_sweep.end(), places.begin(), places.end());
  for (const Place& place : places_to_sweep) {
    if (action != "list") OneRunCache::sweep(place.path, boot_id());
  }
  std::set<std::string> beside_one_run_caches;
  for (const Place& place : places_to_sweep) beside_one_run_caches.insert(place.path);
  std::erase_if(places, [](const Place& place) { return !has_cache(place); });
  if (places.empty()) print_line("there is no cache");
  for (const Place& place : places) {
    Cache cache;
    try {
      cache = open_cache(place);
    } catch (const Error& error) {
      const std::string refusal = sformat("{} is left alone: {}", place.path, error.what());
      if (place.chosen_by_user) throw Error(refusal, "set KPACK_CACHE_DIR to a cache of your own");
      print_warning(refusal);
      continue;
    }
    apply_action(action, cache, limit);
    apply_to_kept_files(action, kept_folders_of(cache), kept_limits);
  }
  for (const auto& folder : beside_one_run_caches) apply_to_kept_files(action, folder, kept_limits);
}

}  // namespace kpack
