#pragma once

#include <string>
#include <string_view>

namespace kpack {

// Returns whether `expression`, in CMake's regular expression syntax, matches anywhere in `text`.
// In that syntax `.` matches a newline, `^` and `$` match only at the ends of the whole text, and
// `\d` is the letter d. Throws if the expression is invalid.
bool matches_cmake_regex(std::string_view expression, const std::string& text);

}  // namespace kpack
