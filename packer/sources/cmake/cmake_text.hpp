#pragma once

#include <string>

#include "base/text.hpp"

namespace kpack {

// One argument of a CMake command, in which nothing is expanded.
inline std::string cmake_quote(const std::string& text) {
  std::string level = "=";
  while (contains(text + "]", std::string("]").append(level).append("]"))) level += '=';
  return join({"[", "[" + text + "]", "]"}, level);
}

}  // namespace kpack
