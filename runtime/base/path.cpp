#include "base/path.hpp"

#include <filesystem>

namespace kpack {

namespace fs = std::filesystem;

std::string join_path(std::string_view folder, std::string_view name) {
  std::string path(folder);
  if (!path.empty() && !name.empty() && path.back() != '/') path += '/';
  return path += name;
}

std::string parent_of(std::string_view path) {
  const auto slash = path.rfind('/');
  if (slash == std::string_view::npos) return {};
  return std::string(path.substr(0, slash == 0 ? 1 : slash));
}

std::string name_of(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

std::string normal_path(std::string_view path) {
  std::string normal = fs::path(path).lexically_normal();
  if (normal.size() > 1 && normal.back() == '/') normal.pop_back();
  return normal;
}

std::string absolute_path(std::string_view path) {
  return path.starts_with('/') ? std::string(path) : join_path(fs::current_path().native(), path);
}

std::string relative_path(std::string_view path, std::string_view from_folder) {
  return fs::path(path).lexically_relative(from_folder);
}

bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) &&
         (path.size() == folder.size() || folder.ends_with('/') || path[folder.size()] == '/');
}

std::string shown_path(const std::string& path) {
  std::error_code gone;
  const std::string here = fs::current_path(gone);
  return here.size() > 1 && is_within(path, here) ? relative_path(path, here) : path;
}

}  // namespace kpack
