#pragma once

#include <optional>
#include <string>

#include "base/text.hpp"
#include "bundle/manifest.hpp"
#include "report/console.hpp"
#include "run/runner.hpp"

namespace kpack {

struct GpuOptions {
  Strings chosen;  // The items of --gpus.
  bool each = false;
  bool allow_none = false;
  std::size_t required = 0;
};

// What the command line asks of a bundle. cli/launcher_arguments.hpp makes these options.
struct LauncherOptions {
  enum class Action { run, list, gtest_list, exec, info, doctor, verify, extract, cache, help };
  std::string command;  // As the user typed it.
  Strings arguments;
  Action action = Action::run;
  bool doctor_as_json = false;
  bool last_failed = false;
  bool workers_are_auto = false;  // One worker for each core or, once they are known, each GPU.
  bool keep = false;
  bool no_cache = false;
  std::string help;
  std::string extract_folder;
  std::string cache_action;
  Strings exec_command;

  SelectionOptions selection;  // The run fills in the skips and the last failures.
  Strings skip_files;

  RunPolicy policy;
  GpuOptions gpu;
  TimeLimits limits;
  Strings wrapper;
  Strings repeat_flags;  // The flags that a command needs to repeat a failure.

  ConsoleOptions console;
  std::optional<std::string> junit_path;
  std::optional<std::string>
      junit_folder;  // From --gtest_output=xml:DIR/, to choose junit_path in.
  std::optional<std::string> json_path;
  std::optional<std::string> html_path;
  std::string host_name;
  std::optional<std::string> output_folder;
};

}  // namespace kpack
