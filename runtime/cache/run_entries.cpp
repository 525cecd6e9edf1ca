#include "cache/run_entries.hpp"

#include <unistd.h>

#include <map>
#include <unordered_map>

#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/layout.hpp"

namespace kpack {
namespace {

void make_placeholder(const std::string& path, const Entry& entry) {
  const Fd file = Fd::open(path, entry.is_file() ? O_WRONLY | O_CREAT | O_EXCL : O_RDONLY);
  // The file is all hole, and so takes no room.
  if (entry.size > 0 && ftruncate(file.get(), static_cast<off_t>(entry.size)) != 0) file.write("?");
  file.set_mode(entry.mode);
  if (entry.is_file()) file.set_modified(entry.modified.value_or(0));
  if ((file.status().st_mode & S_ISVTX) == 0) {
    throw Error(sformat("the file system of {} does not keep files' modes", path),
                "set KPACK_CACHE_DIR to a folder on another");
  }
}

}  // namespace

RunEntries::RunEntries(const std::vector<const Entry*>& packed, const std::vector<Entry>& extras,
                       std::string library_tree)
    : library_tree_(std::move(library_tree)) {
  std::unordered_map<std::string_view, std::size_t> folders;  // With their places in the list.
  for (const Entry* entry : packed) {
    if (entry->kind == EntryKind::folder) folders.emplace(entry->path, list_.size());
    list_.push_back(with_real_target(*entry));
  }

  std::map<std::string, Entry> others;
  const auto add_folder = [&](const std::string& path) {
    return others.try_emplace(path, Entry{.path = path, .kind = EntryKind::folder, .mode = 0777})
        .second;
  };
  for (const Entry& extra : extras) {
    others.insert_or_assign(extra.path, extra);
    std::string above = parent_of(extra.path);
    while (!above.empty() && !folders.contains(above) && add_folder(above))
      above = parent_of(above);
  }
  for (auto& [path, entry] : others) {
    const auto folder = folders.find(path);
    if (folder == folders.end()) {
      list_.push_back(with_real_target(added_.emplace_back(std::move(entry))));
    } else if (is_placeholder(entry)) {
      // The bundle has a folder that was left out if something else was packed into that folder.
      list_.at(folder->second) = &added_.emplace_back(std::move(entry));
    }
  }
}

// A link that kpack made may point into the library tree, which is in another folder.
const Entry* RunEntries::with_real_target(const Entry& entry) {
  const bool is_ours = entry.reason == Reason::tool || entry.reason == Reason::python;
  if (entry.kind != EntryKind::link || !is_ours) return &entry;
  const std::string target = normal_path(join_path(parent_of(entry.path), entry.target));
  if (layout::is_per_run(target)) return &entry;
  added_.emplace_back(entry).target = join_path(library_tree_, target);
  return &added_.back();
}

std::vector<UnpackJob> lay_out(const std::vector<const Entry*>& entries, const std::string& tree) {
  std::vector<UnpackJob> jobs;
  for (const Entry* entry : entries) {
    const std::string path = join_path(tree, entry->path);
    if (entry->kind == EntryKind::folder) make_folder(path, entry->mode);
    if (is_placeholder(*entry)) {
      make_placeholder(path, *entry);
    } else if (entry->kind == EntryKind::link) {
      make_link(entry->target, path);
    } else if (entry->is_file()) {
      jobs.push_back({entry, path});
    }
  }
  return jobs;
}

}  // namespace kpack
