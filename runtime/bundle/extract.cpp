#include "bundle/extract.hpp"

#include <unistd.h>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/unpack.hpp"

namespace kpack {
namespace {

void write_entries(const Bundle& bundle, const std::string& folder, const Progress& progress) {
  std::uint64_t needed = 0;
  for (const Entry& entry : bundle.index().entries) needed += entry.size;
  if (const auto free = free_space(folder); free && *free < needed) {
    throw Error(sformat("{} has {} free, and the files take {}", folder, human_size(*free),
                        human_size(needed)),
                "free some space there, or choose another place");
  }
  std::vector<UnpackJob> jobs;
  for (const Entry& entry : bundle.index().entries) {
    const std::string path = join_path(folder, entry.path);
    if (entry.kind == EntryKind::folder) make_folder(path, entry.mode | S_IRWXU);
    if (entry.is_file()) jobs.push_back({&entry, path});
  }
  unpack(bundle, jobs, progress);
  // Links come last, so that nothing can be written through one.
  for (const Entry& entry : bundle.index().entries) {
    if (entry.kind == EntryKind::link) make_link(entry.target, join_path(folder, entry.path));
  }
}

}  // namespace

void extract(const Bundle& bundle, const std::string& folder, const Progress& progress) {
  if (folder.empty()) throw usage_error("the folder to extract into has no name", "name a folder");
  const bool existed = link_status_of(folder).has_value();
  if (existed && (!is_folder(folder) || !list_folder(folder).empty())) {
    throw usage_error(sformat("{} is there already, and is not an empty folder", folder),
                      "name a new or empty folder");
  }
  make_folders(folder);
  try {
    write_entries(bundle, folder, progress);
  } catch (...) {
    for (const Entry& entry : bundle.index().entries) {
      if (parent_of(entry.path).empty()) remove_tree(join_path(folder, entry.path));
    }
    if (!existed) rmdir(folder.c_str());
    throw;
  }
}

}  // namespace kpack
