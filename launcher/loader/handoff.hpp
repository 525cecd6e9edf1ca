// The data that the shim passes to the audit module. The last variable of the environment,
// KPACK_HANDOFF, contains its address.
#pragma once

#include <cstddef>
#include <string_view>

#include "loader/plan.hpp"

namespace kpack::loader {

constexpr const char* handoff_variable = "KPACK_HANDOFF";

// The shim adds this many variables. The number must be even, because the audit module turns their
// slots into entries of the auxiliary vector, which are two words each.
constexpr std::size_t added_variables = 6;

struct Handoff {
  char** environment;  // The original environment, on the kernel's stack.
  std::size_t variable_count;
  Plan plan;
  const char* user_library_path;  // The original LD_LIBRARY_PATH, or null.
  long audit_file;                // A descriptor that the audit module must close, or -1.
};

}  // namespace kpack::loader
