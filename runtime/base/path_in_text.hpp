// Finds a path in a command, a variable or a script. The redirector, which has no libc, includes
// this header too, so nothing here allocates or throws.
#pragma once

#include <string_view>

namespace kpack {

constexpr bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '-' || c == '.' || c == '+' || c < 0;
}

// Returns whether `path`, or a path below it, starts at index `at` of `text`. For example, "/a/b"
// occurs in "-I/a/b" and "${X:-/a/b}", but not in "/a/bc" or "/x/a/b".
constexpr bool has_path_at(std::string_view text, std::size_t at, std::string_view path) {
  const std::size_t end = at + path.size();
  if (end > text.size() || std::string_view(text.data() + at, path.size()) != path) return false;
  if (end < text.size() && is_name_character(text[end])) return false;
  std::size_t start = at;
  while (start > 0 && is_name_character(text[start - 1])) --start;
  return start == at ||
         (text[start] == '-' && at - start <= 2 && (start == 0 || text[start - 1] != '/'));
}

}  // namespace kpack
