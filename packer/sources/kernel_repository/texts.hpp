// The files in texts/, which kpack writes out or runs as they are.
#pragma once

#include <string_view>

namespace kpack::texts {

extern const std::string_view ask_torch;
extern const std::string_view built_kernel_plugin;
extern const std::string_view registration_header;
extern const std::string_view run_hipify;

}  // namespace kpack::texts
