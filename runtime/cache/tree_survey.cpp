#include "cache/tree_survey.hpp"

#include <dirent.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "base/files.hpp"
#include "base/parallel.hpp"
#include "base/path.hpp"

namespace kpack {
namespace {

// A thread takes this many files of a folder at a time. A smaller tree is not worth a thread.
constexpr std::size_t files_in_a_turn = 128;

const char* bare_name_of(const Entry& entry) {
  return entry.path.c_str() + (entry.path.rfind('/') + 1);
}

// Returns the number of names in the open `folder`, without "." and "..".
std::size_t count_names(const Fd& folder) {
  alignas(dirent64) std::array<char, 32768> buffer;
  std::size_t count = 0;
  for (ssize_t got = 0; (got = getdents64(folder.get(), buffer.data(), buffer.size())) > 0;) {
    for (const char* at = buffer.data(); at < buffer.data() + got;) {
      const auto* record = reinterpret_cast<const dirent64*>(at);
      const std::string_view name = record->d_name;
      count += name != "." && name != ".." ? 1 : 0;
      at += record->d_reclen;
    }
  }
  return count;
}

}  // namespace

TreeSurvey::TreeSurvey(const std::vector<const Entry*>& entries)
    : entries_(entries), folders_{{top}} {
  std::unordered_map<std::string_view, std::size_t> numbers{{"", 0}};
  std::size_t last = 0;
  for (std::size_t place = 0; place < entries.size(); ++place) {
    const std::string_view path = entries[place]->path;
    const std::size_t slash = path.rfind('/');
    const std::string_view parent = path.substr(0, slash == std::string_view::npos ? 0 : slash);
    if (path_of(folders_[last]) != parent) last = numbers.at(parent);
    folders_[last].children.push_back(place);
    if (entries[place]->kind != EntryKind::folder) continue;
    numbers.emplace(path, folders_.size());
    folders_.push_back({place});
  }
}

std::string_view TreeSurvey::path_of(const Folder& folder) const {
  return folder.place == top ? std::string_view() : entries_[folder.place]->path;
}

std::vector<bool> TreeSurvey::look(const std::string& tree, const See& see) const {
  std::vector<std::pair<std::size_t, std::size_t>> turns;  // A folder, and its first child.
  for (std::size_t number = 0; number < folders_.size(); ++number) {
    const std::size_t count = std::max<std::size_t>(folders_[number].children.size(), 1);
    for (std::size_t first = 0; first < count; first += files_in_a_turn)
      turns.emplace_back(number, first);
  }
  const Fd whole(open(tree.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC), tree);
  std::vector<std::size_t> listed(folders_.size());
  std::vector<std::atomic<std::size_t>> found(folders_.size());
  const auto take_turn = [&](std::size_t turn, std::size_t /*worker*/) {
    const auto [number, first] = turns[turn];
    const Folder& folder = folders_[number];
    const char* path = folder.place == top ? "." : entries_[folder.place]->path.c_str();
    const Fd opened(openat(whole.get(), path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), "");
    if (!opened) return;
    if (first == 0) listed[number] = count_names(opened);
    const std::size_t count = std::min(files_in_a_turn, folder.children.size() - first);
    std::size_t present = 0;
    for (const std::size_t place : std::span(folder.children).subspan(first, count)) {
      FileStatus status{};
      if (fstatat(opened.get(), bare_name_of(*entries_[place]), &status, AT_SYMLINK_NOFOLLOW) != 0)
        continue;
      ++present;
      see(place, status);
    }
    found[number] += present;
  };
  if (entries_.size() > files_in_a_turn) {
    parallel_for(turns.size(), take_turn);
  } else {
    for (std::size_t turn = 0; turn < turns.size(); ++turn) take_turn(turn, 0);
  }
  std::vector<bool> has_strays(folders_.size());
  for (std::size_t number = 0; number < folders_.size(); ++number)
    has_strays[number] = listed[number] > found[number];
  return has_strays;
}

std::vector<std::string> TreeSurvey::strays_in(const std::string& tree,
                                               const Folder& folder) const {
  std::unordered_set<std::string_view> known(folder.children.size());
  for (const std::size_t place : folder.children) known.insert(bare_name_of(*entries_[place]));
  const std::string path = join_path(tree, path_of(folder));
  Strings strays;
  for (const auto& name : try_list_folder(path)) {
    if (!known.contains(name)) strays.push_back(join_path(path, name));
  }
  return strays;
}

}  // namespace kpack
