#include "base/cmake_regex.hpp"

#include <regex.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace kpack {
namespace {

// Returns the CMake bracket expression `set` in POSIX syntax. CMake has no character classes, so a
// `[` that POSIX would read as the start of "[:", "[." or "[=" is quoted.
std::string translate_set(std::string_view set) {
  std::string text(set);
  for (const char* start : {"[:", "[.", "[="}) {
    for (auto at = text.find(start, 1); at != std::string::npos; at = text.find(start, at + 5)) {
      text.replace(at, 1, "[.[.]");
    }
  }
  return text;
}

std::string to_posix(std::string_view expression) {
  std::string text;
  for (std::size_t at = 0; at < expression.size(); ++at) {
    char c = expression[at];
    if (c == '[') {
      const std::size_t first = at + (expression.substr(at).starts_with("[^") ? 2 : 1);
      const std::size_t last = std::min(expression.find(']', first + 1), expression.size() - 1);
      text += translate_set(expression.substr(at, last - at + 1));
      at = last;
      continue;
    }
    const bool escaped = c == '\\' && at + 1 < expression.size();
    if (escaped) c = expression[++at];
    if (contains(escaped ? "^$.[]()|*+?{}\\" : "{}", {&c, 1})) text += '\\';
    // `^` and `$` become buffer anchors, or glibc would let them match beside a newline.
    text += escaped || (c != '^' && c != '$') ? std::string(1, c) : c == '^' ? "\\`" : "\\'";
  }
  return text;
}

}  // namespace

bool matches_cmake_regex(std::string_view expression, const std::string& text) {
  regex_t compiled{};
  if (regcomp(&compiled, to_posix(expression).c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
    throw Error(sformat("\"{}\" is not a regular expression", expression), "correct it");
  }
  const bool found = regexec(&compiled, text.c_str(), 0, nullptr, 0) == 0;
  regfree(&compiled);
  return found;
}

}  // namespace kpack
