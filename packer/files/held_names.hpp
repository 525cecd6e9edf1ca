// Collects the names and paths that the tests' commands, scripts, programs and data hold. From
// them, later stages pack libraries and time zones, and put placeholders for what lies outside the
// roots.
#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>

#include "base/path_in_text.hpp"
#include "model/sources.hpp"

namespace kpack {

struct HeldNames {
  std::unordered_set<std::string> names;  // Outside commands and scripts, only those in a path.
  // The words of commands, scripts, and programs that can start another by its name.
  std::unordered_set<std::string> commands;
  std::set<std::string> paths;  // Absolute.
  std::set<std::string> libraries_in_commands;
  std::set<std::string> libraries_in_files;  // In scripts and data.
  bool has_time_zone = false;
};

// Every test has `variables`.
HeldNames find_held_names(const Sources& sources, const Strings& variables, const FileSet& files);

// Adds to `names` each name or absolute path of a shared library in `text`. With `endings`, one of
// those characters must follow it.
void add_library_names(std::string_view text, std::set<std::string>& names,
                       std::string_view endings = {});

// Calls `visit` with each run of the characters that file names usually have, and the text around
// it.
template <typename Visit>
void for_each_word(std::string_view text, const Visit& visit) {
  for (const auto* at = text.begin(); at != text.end();) {
    const auto* start = std::find_if(at, text.end(), is_name_character);
    at = std::find_if_not(start, text.end(), is_name_character);
    if (at != start) {
      visit(std::string_view(start, at), std::string_view(text.begin(), start),
            std::string_view(at, text.end()));
    }
  }
}

}  // namespace kpack
