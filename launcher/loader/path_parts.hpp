// What the translation of paths and the check for placeholders share.
#pragma once

#include <linux/limits.h>

#include <array>
#include <string_view>

#include "loader/run_table.hpp"
#include "loader/system_calls.hpp"
#include "loader/text_buffer.hpp"

namespace kpack::loader {

// Removes the first name from `path`, with the slash that follows, and returns the name.
inline std::string_view pop_name(std::string_view& path) {
  std::size_t size = 0;
  while (size < path.size() && path[size] != '/') ++size;
  const std::string_view name(path.data(), size);
  path.remove_prefix(size < path.size() ? size + 1 : size);
  return name;
}

inline unsigned flags_of(std::string_view name) {
  return run_table()->head->name_flags[slot_of_name(name)];
}

// Writes the real path of the descriptor `file` to `buffer`, which has PATH_MAX bytes.
inline bool find_path_of(long file, char* buffer) {
  if (file == AT_FDCWD) return system_call(SYS_getcwd, address_of(buffer), PATH_MAX) > 0;
  std::array<char, 40> link;
  TextBuffer(link) << "/proc/self/fd/" << static_cast<unsigned long>(file);
  const long size = system_call(SYS_readlinkat, AT_FDCWD, address_of(link.data()),
                                address_of(buffer), PATH_MAX - 1);
  if (size > 0) buffer[size] = '\0';
  return size > 0;
}

}  // namespace kpack::loader
