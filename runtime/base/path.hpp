// Paths as text. Nothing here looks at a disk, apart from asking for the current folder.
#pragma once

#include <string>
#include <string_view>

namespace kpack {

std::string join_path(std::string_view folder, std::string_view name);
// "a/b" gives "a", "/a" gives "/", and "a" gives "".
std::string parent_of(std::string_view path);
std::string name_of(std::string_view path);
// Without ".", "name/.." and a trailing slash.
std::string normal_path(std::string_view path);
std::string absolute_path(std::string_view path);
// The way from a folder to a path. Both are normal, and both absolute or both relative.
std::string relative_path(std::string_view path, std::string_view from_folder);
// Whether a normal path is the folder or lies below it.
bool is_within(std::string_view path, std::string_view folder);
// For messages: relative if it lies below the current folder.
std::string shown_path(const std::string& path);

}  // namespace kpack
