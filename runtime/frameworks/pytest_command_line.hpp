#pragma once

#include "frameworks/framework.hpp"

namespace kpack {

// The hooks that make the bundle's command line work as pytest's does.
const CommandLineHooks& pytest_command_line();

}  // namespace kpack
