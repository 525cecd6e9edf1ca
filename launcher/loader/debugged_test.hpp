// Under --debugger, the test's variables and folder must apply to the test and not to gdb, which a
// suite's LD_PRELOAD or PYTHONHOME could break. So gdb gets the starter as its exec-wrapper, and
// the starter takes the variables and the folder from a file that the launcher has written. `env`
// cannot do this, because gdb allows a wrapper only one exec, and the starter needs that one.
#pragma once

#include "loader/launch.hpp"

namespace kpack::loader {

constexpr const char* debug_command = "debug";
// The file in the run's folder. It is a list of texts, each after a Setting and ended by a NUL.
constexpr const char* debugged_test_name = "debugged-test";

enum class Setting : char {
  folder = 'F',
  test_variable = 'T',      // NAME=VALUE.
  debugger_variable = 'D',  // NAME=VALUE, as the debugger was started with it.
};

// Changes to the test's folder, and returns the launch of `words`, which start with a new path. The
// launch has the test's variables, and those of `variables` that were set inside the debugger.
Launch enter_debugged_test(char** words, StringList variables);

}  // namespace kpack::loader
