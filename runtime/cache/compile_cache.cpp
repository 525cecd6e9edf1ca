#include "cache/compile_cache.hpp"

#include <ctime>
#include <map>

#include "base/files.hpp"

namespace kpack {
namespace {

// CI packs a new bundle for each commit, and all of them may have one library tree.
constexpr std::size_t bundles_kept = 8;
constexpr time_t longest_run = time_t{2} * 24 * 3600;

void remove_oldest(const std::string& parent) {
  std::multimap<time_t, std::string, std::greater<>> by_last_use;
  for (const auto& path : paths_matching(parent, "*")) {
    if (const auto status = link_status_of(path)) by_last_use.emplace(status->st_mtime, path);
  }
  std::size_t count = 0;
  for (const auto& [last_use, path] : by_last_use) {
    if (++count > bundles_kept && std::time(nullptr) - last_use > longest_run) remove_tree(path);
  }
}

}  // namespace

std::string open_compile_cache(const Cache& cache, const std::string& tree, const std::string& id) {
  std::string path = join_path(join_path(cache.compiled(), name_of(tree)), id);
  if (utimensat(AT_FDCWD, path.c_str(), nullptr, 0) == 0) return path;
  make_folders(path, S_IRWXU);
  remove_oldest(parent_of(path));
  return path;
}

}  // namespace kpack
