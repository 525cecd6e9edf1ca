#include "report/cache_command.hpp"

#include "base/files.hpp"
#include "base/format.hpp"
#include "cache/eviction.hpp"
#include "cache/one_run_cache.hpp"
#include "cache/run_folder.hpp"
#include "cache/usage.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

std::string describe_age(time_t when) {
  const auto minutes =
      static_cast<std::size_t>(std::max<time_t>(std::time(nullptr) - when, 0) / 60);
  const std::size_t hours = minutes / 60;
  if (hours >= 48) return count_of(hours / 24, "day") + " ago";
  return (hours > 0 ? count_of(hours, "hour") : count_of(minutes, "minute")) + " ago";
}

void print_kept_runs(const CacheUsage& usage) {
  for (const auto& path : usage.kept_runs)
    print_line("  left by --keep, for you to remove: " + path);
}

void list(const Cache& cache, const std::string& boot, std::uint64_t limit) {
  const CacheUsage usage = measure_cache(cache, boot);
  print_line(sformat("{}: {} in {}, of at most {}", parent_of(cache.path), human_size(usage.bytes),
                     count_of(usage.files, "file"), human_size(limit)));
  for (const TreeUsage& tree : usage.trees) {
    print_line(sformat("  {:>9}  {:<14}  {}", human_size(tree.bytes),
                       tree.in_use ? "in use" : describe_age(tree.last_used),
                       some_of(tree.largest, 3)));
  }
  print_kept_runs(usage);
}

void shrink(const Cache& cache, const std::string& boot, std::uint64_t limit) {
  const std::uint64_t before = measure_cache(cache, boot).bytes;
  sweep_runs(cache, boot);
  evict(cache, boot, limit);
  const CacheUsage after = measure_cache(cache, boot);
  print_line(sformat("{}: removed {}; {} {}", parent_of(cache.path),
                     human_size(before - std::min(before, after.bytes)), human_size(after.bytes),
                     after.bytes > limit ? "is in use, and stays" : "is left"));
  print_kept_runs(after);
}

}  // namespace

void run_cache_command(const std::string& action) {
  if (!contains(Strings{"list", "prune", "clear"}, action)) {
    throw usage_error(sformat("the cache has no action {}", shell_quote(action)),
                      "give list, prune or clear");
  }
  const Environment environment = Environment::inherited();
  const std::uint64_t limit = cache_size_limit(environment);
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
    if (action == "list") {
      list(cache, boot_id(), limit);
      continue;
    }
    if (action == "clear") {
      for (const auto& path : paths_matching(cache.histories(), "*")) {
        if (is_named_by_digest(name_of(path))) remove_tree(path);
      }
    }
    shrink(cache, boot_id(), action == "clear" ? 0 : limit);
  }
}

}  // namespace kpack
