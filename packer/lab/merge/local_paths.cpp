#include "lab/merge/local_paths.hpp"

#include "base/files.hpp"
#include "base/path.hpp"

namespace kpack {

LocalPaths::LocalPaths(const std::string& report_path)
    : report_folder_(parent_of(shown_path(normal_path(report_path)))) {}

std::string LocalPaths::of_folder(const std::string& path) {
  return moved(path, path);
}

std::string LocalPaths::of_file(const std::string& path) {
  return moved(path, parent_of(path));
}

LocalPaths::Move LocalPaths::find_move(const std::string& folder) const {
  // The run was started in the report's folder, or in a folder above it.
  for (std::string start = report_folder_; !start.empty() && start != "/";
       start = parent_of(start)) {
    if (is_folder(join_path(start, folder))) return {"", start};
  }
  if (is_folder(folder)) return {};
  // The folder with the report and the files was renamed, as from out/ to shards/1/.
  for (auto slash = folder.find('/'); slash != std::string::npos;
       slash = folder.find('/', slash + 1)) {
    if (is_folder(join_path(report_folder_, folder.substr(slash + 1))))
      return {folder.substr(0, slash + 1), report_folder_};
  }
  return {};
}

std::string LocalPaths::moved(const std::string& path, const std::string& folder) {
  if (path.empty() || path.starts_with('/')) return path;
  if (!move_) move_ = find_move(folder);
  if (!path.starts_with(move_->from) || (move_->from.empty() && move_->to.empty())) return path;
  return normal_path(join_path(move_->to, path.substr(move_->from.size())));
}

}  // namespace kpack
