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

struct LauncherOptions {
  enum class Action { run, list, gtest_list, exec, info, doctor, verify, extract, cache, help };
  std::string command;  // As the user typed it.
  Strings arguments;
  Action action = Action::run;
  bool doctor_as_json = false;
  bool last_failed = false;
  bool workers_are_auto = false;  // Their number is that of the cores, until the GPUs are known.
  bool keep = false;
  bool no_cache = false;
  std::string help;
  std::string extract_folder;
  std::string cache_action;
  Strings exec_command;
  std::optional<std::string> profile;

  SelectionOptions selection;  // Without what the skip files and last_failed stand for.
  Strings skip_files;

  RunPolicy policy;
  GpuOptions gpu;
  TimeLimits limits;
  Strings wrapper;
  Strings repeat_flags;  // Those of the arguments that change how a test runs.

  ConsoleOptions console;
  std::optional<std::string> junit_path;
  std::optional<std::string> json_path;
  std::optional<std::string> html_path;
  std::string host_name;
  std::optional<std::string> output_folder;
};

// Opens the bundle, if that has not been done.
using GetManifest = std::function<const Manifest&()>;

// The flags of the profile that was chosen go before the user's own. Throws Fault::usage.
LauncherOptions parse_launcher_options(int argc, const char* const* argv,
                                       const GetManifest& manifest);

}  // namespace kpack
