// fmt has no static archive, and all of it in every file doubles the build time. So only its small
// front end is included here, and format.cpp holds the rest.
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
