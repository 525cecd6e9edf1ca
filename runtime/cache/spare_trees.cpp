#include "cache/spare_trees.hpp"

#include <algorithm>
#include <cstdio>
#include <ctime>

#include "base/files.hpp"
#include "cache/run_folder.hpp"
#include "cache/run_tree.hpp"

namespace kpack {
namespace {

constexpr int slots_for_a_project = 8;
// The trees of other boots may be other machines', and a home folder often has a quota of files.
constexpr std::size_t most_trees = 16;
constexpr std::int64_t longest_unused_seconds = std::int64_t{7} * 24 * 3600;

}  // namespace

std::string spares_folder_of(const Cache& cache) {
  return join_path(cache.path, "spares");
}

SpareSlots::SpareSlots(const Cache& cache, const std::string& boot_id, const Digest& project)
    : prefix_(join_path(spares_folder_of(cache), digest_of(boot_id + project.hex()).hex() + "-")) {}

bool SpareSlots::take(const std::string& folder) const {
  for (int slot = 0; slot < slots_for_a_project; ++slot) {
    if (std::rename((prefix_ + std::to_string(slot)).c_str(), folder.c_str()) == 0) return true;
  }
  return false;
}

// A rename never replaces a folder that has files.
void SpareSlots::give(const std::string& folder) const {
  make_folder(parent_of(prefix_), S_IRWXU);
  for (int slot = 0; slot < slots_for_a_project; ++slot) {
    if (std::rename(folder.c_str(), (prefix_ + std::to_string(slot)).c_str()) == 0) return;
  }
}

std::vector<SpareTree> spare_trees_in(const Cache& cache) {
  std::vector<SpareTree> trees;
  for (const auto& name : try_list_folder(spares_folder_of(cache))) {
    const std::string path = join_path(spares_folder_of(cache), name);
    const auto status = link_status_of(path);
    if (status && S_ISDIR(status->st_mode) && is_named_by_digest(name))
      trees.push_back({path, modified_at(*status), RunTree::size_of_saved(path)});
  }
  std::ranges::sort(trees, std::greater<>(), &SpareTree::last_use);
  return trees;
}

// The tree is taken first, so that no run can start in a tree that is being removed.
void remove_spare_tree(const Cache& cache, const std::string& boot_id, const SpareTree& tree) {
  const RunFolder doomed(cache, boot_id, [&](const std::string& folder) {
    return std::rename(tree.path.c_str(), folder.c_str()) == 0;
  });
}

std::vector<SpareTree> remove_old_spare_trees(const Cache& cache, const std::string& boot_id) {
  std::vector<SpareTree> kept;
  for (SpareTree& tree : spare_trees_in(cache)) {
    const std::int64_t unused = std::time(nullptr) - tree.last_use / 1'000'000'000;
    if (kept.size() == most_trees || unused > longest_unused_seconds) {
      remove_spare_tree(cache, boot_id, tree);
    } else {
      kept.push_back(std::move(tree));
    }
  }
  return kept;
}

}  // namespace kpack
