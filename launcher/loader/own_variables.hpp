// Removes the variables by which kpack speaks to a process, so that its tests never see them.
#pragma once

#include <elf.h>
#include <unistd.h>

#include <array>
#include <string_view>

#include "loader/system_calls.hpp"
#include "loader/text_buffer.hpp"

namespace kpack::loader {

// Removes the last variable `name` from `environment`, and returns its text or null.
inline char* remove_last(char** environment, std::string_view name) {
  char** found = nullptr;
  for (char** entry = environment; *entry != nullptr; ++entry) {
    if (value_of(*entry, name) != nullptr) found = entry;
  }
  if (found == nullptr) return nullptr;
  char* text = *found;
  for (; *found != nullptr; ++found) *found = found[1];
  *found = pointer_at<char>(AT_IGNORE);
  return text;
}

// Removes two variables, if the first is set, and returns their texts. `at_start` is the list that
// the process started with. Go and the sanitizers expect the auxiliary vector right after that
// list's end. So variables go in pairs, whose two free slots make an AT_IGNORE entry of the vector.
inline std::array<char*, 2> remove_pair(char** at_start, std::string_view first,
                                        std::string_view second) {
  char* text = remove_last(at_start, first);
  if (text == nullptr) return {};
  // Earlier code may have called setenv, which copies the list.
  if (environ != at_start && environ != nullptr && remove_last(environ, first) != nullptr)
    remove_last(environ, second);
  return {text, remove_last(at_start, second)};
}

// A removed variable would still show in /proc/self/environ.
inline void wipe(std::array<char*, 2> texts) {
  for (char* text : texts) {
    if (text != nullptr) __builtin_memset(text, 0, std::string_view(text).size());
  }
}

}  // namespace kpack::loader
