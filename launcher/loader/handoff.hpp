// What the shim leaves for the audit module. The last variable of the environment has its address.
#pragma once

#include <cstddef>
#include <string_view>

#include "loader/plan.hpp"

namespace kpack::loader {

constexpr const char* handoff_variable = "KPACK_HANDOFF";

// The shim adds this many variables. Even, so that their room can become auxiliary entries.
constexpr std::size_t added_variables = 6;

struct Handoff {
  char** environment;  // As the kernel made it.
  std::size_t variable_count;
  Plan plan;
  const char* user_library_path;
  long audit_file;  // For the module to close, or -1.
};

}  // namespace kpack::loader
