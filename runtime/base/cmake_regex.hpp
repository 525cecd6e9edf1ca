#pragma once

#include <string>
#include <string_view>

namespace kpack {

// Whether one of CMake's regular expressions matches anywhere in the text. In them `.` matches a
// newline, `^` and `$` only the ends of the whole text, and `\d` a d. Throws for a bad one.
bool matches_cmake_regex(std::string_view expression, const std::string& text);

}  // namespace kpack
