// Paths as text. Nothing here looks at a disk, apart from asking for the current folder.
#pragma once

#include <string>
#include <string_view>

namespace kpack {

std::string join_path(std::string_view folder, std::string_view name);
// "a/b" gives "a", "/a" gives "/", and "a" gives "".
std::string parent_of(std::string_view path);
std::string name_of(std::string_view path);
// Returns `path` without ".", "name/.." and a trailing slash. Such a path is called normal.
std::string normal_path(std::string_view path);
std::string absolute_path(std::string_view path);
// Returns `path` relative to `from_folder`. Both must be normal, and both absolute or both
// relative.
std::string relative_path(std::string_view path, std::string_view from_folder);
// Returns whether the normal path `path` is `folder` or lies below it.
bool is_within(std::string_view path, std::string_view folder);
// Returns `path` as messages show it: relative if it lies below the current folder.
std::string shown_path(const std::string& path);

}  // namespace kpack
