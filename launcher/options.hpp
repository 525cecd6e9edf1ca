#pragma once

#include <optional>
#include <string>

#include "base/text.hpp"

namespace kpack {

struct LauncherOptions {
  enum class Action { run, list, info, verify, extract, help };
  Action action = Action::run;
  std::string command;  // As the user typed it.
  std::string help;
  std::string extract_folder;

  Strings ids;
  std::string keywords;
  bool verbose = false;
  bool stop_at_failure = false;
  std::optional<std::string> junit_path;
};

// Throws Fault::usage.
LauncherOptions parse_launcher_options(int argc, const char* const* argv);

}  // namespace kpack
