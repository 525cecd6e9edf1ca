// String formatting. fmt has no static archive, and including all of it in every file doubles the
// build time. So this header includes only fmt's small front end, and format.cpp compiles the rest.
#pragma once

#include <fmt/core.h>

#include <string>

namespace kpack {

std::string vsformat(fmt::string_view pattern, fmt::format_args arguments);

template <typename... Args>
std::string sformat(fmt::format_string<const Args&...> pattern, const Args&... arguments) {
  return vsformat(pattern, fmt::make_format_args(arguments...));
}

}  // namespace kpack
