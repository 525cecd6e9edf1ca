#pragma once

#include <optional>
#include <string>

#include "base/text.hpp"
#include "report/console.hpp"
#include "run/runner.hpp"

namespace kpack {

struct GpuOptions {
  Strings chosen;  // The items of --gpus.
  bool each = false;
  bool allow_none = false;
  std::size_t required = 0;
};

struct LauncherOptions {
  enum class Action { run, list, gtest_list, exec, info, doctor, verify, extract, help };
  Action action = Action::run;
  std::string command;  // As the user typed it.
  Strings arguments;
  std::string help;
  std::string extract_folder;
  Strings exec_command;
  bool doctor_as_json = false;

  SelectionOptions selection;  // Without what the next two stand for.
  Strings skip_files;
  bool last_failed = false;

  RunPolicy policy;
  bool workers_are_auto = false;  // Their number is that of the cores, until the GPUs are known.
  GpuOptions gpu;
  TimeLimits limits;
  Strings wrapper;
  bool keep = false;
  Strings repeat_flags;  // Those of the arguments that change how a test runs.

  ConsoleOptions console;
  std::optional<std::string> junit_path;
  std::optional<std::string> json_path;
  std::optional<std::string> output_folder;
};

// Throws Fault::usage.
LauncherOptions parse_launcher_options(int argc, const char* const* argv);

}  // namespace kpack
