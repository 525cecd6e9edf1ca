// A library tree is in use while its lease is held. An object is in use while a tree or a run has a
// hard link to it. Adding or removing a link sets a file's ctime, so the ctime is an object's last
// use.
#include "cache/eviction.hpp"

#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/user_input.hpp"
#include "cache/library_tree.hpp"
#include "cache/lock.hpp"
#include "cache/run_folder.hpp"

namespace kpack {
namespace {

struct Candidate {
  timespec used;
  std::string path;
  bool is_tree;
};

class Evictor {
 public:
  explicit Evictor(const Cache& cache) : cache_(cache) {
    for (const auto& name : list_folder(cache.objects())) {
      std::string path = join_path(cache.objects(), name);
      const auto status = link_status_of(path);
      if (!status || !is_named_by_digest(name)) continue;
      size_ += static_cast<std::uint64_t>(status->st_size);
      if (status->st_nlink == 1) {
        candidates_.push_back({status->st_ctim, std::move(path), false});
      } else {
        linked_.push_back(std::move(path));
      }
    }
  }

  void shrink_to(std::uint64_t limit, const std::string& boot_id) {
    const auto fits = [&] { return limit > 0 && size_ <= limit; };
    if (fits()) return;
    add_trees(boot_id);
    std::sort(candidates_.begin(), candidates_.end(), [](const auto& left, const auto& right) {
      return std::tie(left.used.tv_sec, left.used.tv_nsec) <
             std::tie(right.used.tv_sec, right.used.tv_nsec);
    });
    for (const Candidate& candidate : candidates_) {
      if (fits()) return;
      if (candidate.is_tree) {
        remove_if_free(candidate.path);
      } else {
        remove_if_unlinked(candidate.path);
      }
    }
  }

 private:
  // Adds the library trees to the candidates. A lease file without a tree, which a run leaves if it
  // is killed early, counts as a tree too.
  void add_trees(const std::string& boot_id) {
    std::set<std::string> skipped = trees_used_without_lease(cache_, boot_id);
    for (const auto& file : list_folder(cache_.trees())) {
      const std::string name = file.substr(0, file.find('.'));
      if (!is_named_by_digest(name) || !skipped.insert(name).second) continue;
      const std::string tree = join_path(cache_.trees(), name);
      const auto lease = link_status_of(tree + lease_suffix);
      candidates_.push_back({lease ? lease->st_mtim : timespec{}, tree, true});
    }
  }

  void remove_if_free(const std::string& tree) {
    const auto lease = FileLock::try_exclusive(tree + lease_suffix);
    if (!lease) return;
    for (const char* suffix : {"", unpack_lock_suffix, lease_suffix}) remove_tree(tree + suffix);
    for (const auto& object : linked_) remove_if_unlinked(object);
  }

  void remove_if_unlinked(const std::string& object) {
    const auto status = link_status_of(object);
    if (status && status->st_nlink == 1 && unlink(object.c_str()) == 0) {
      size_ -= std::min(size_, static_cast<std::uint64_t>(status->st_size));
    }
  }

  const Cache& cache_;
  std::uint64_t size_ = 0;
  std::vector<Candidate> candidates_;
  Strings linked_;
};

}  // namespace

std::uint64_t cache_size_limit(const Environment& environment) {
  const auto text = environment.get("KPACK_CACHE_SIZE");
  if (!text) return usual_cache_size;
  if (const auto size = parse_size(*text)) return *size;
  throw usage_error(sformat("KPACK_CACHE_SIZE is {}, which is no size", shell_quote(*text)),
                    "give a number with its unit, such as 5GB or 500MiB");
}

void evict(const Cache& cache, const std::string& boot_id, std::uint64_t limit) {
  Evictor(cache).shrink_to(limit, boot_id);
}

}  // namespace kpack
