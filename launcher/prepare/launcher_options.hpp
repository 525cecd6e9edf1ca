#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/user_input.hpp"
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
  enum class Action {
    run,
    list,
    gtest_list,
    exec,
    debug,
    info,
    doctor,
    verify,
    extract,
    cache,
    help
  };
  std::string command;  // As the user typed it.
  Strings arguments;
  Action action = Action::run;
  bool doctor_as_json = false;
  bool last_failed = false;
  bool workers_are_auto = false;  // One worker for each core or, once they are known, each GPU.
  bool keep = false;
  bool cores = false;
  bool no_cache = false;
  std::string help;
  std::string extract_folder;
  std::string cache_action;
  Strings exec_command;
  std::string debugged_test;  // The id after --debugger. policy.arguments are for the debugger.

  SelectionOptions selection;  // The run fills in the skips and the last failures.
  Strings skip_files;
  std::optional<std::string> balance_report;

  RunPolicy policy;
  GpuOptions gpu;
  TimeLimits limits;
  Strings wrapper;
  Strings own_flags;     // See ForwardedOptions.
  Strings repeat_flags;  // The flags that a command needs to repeat a failure.

  ConsoleOptions console;
  std::optional<std::string> junit_path;
  // The path in --gtest_output or GTEST_OUTPUT. If it ends in a slash, it is a folder.
  std::optional<std::string> gtest_report_path;
  std::string gtest_report_source;  // The flag or variable that gave that path.
  std::string gtest_report_format;  // "xml" or "json".
  std::optional<std::string> json_path;
  std::optional<std::string> html_path;
  std::string host_name;
  std::optional<std::string> output_folder;

  // Whether one program runs with the caller's streams, and no runner follows it.
  [[nodiscard]] bool is_attached() const {
    return action == Action::exec || action == Action::debug;
  }
};

// These read the values of flags and variables. `name` is the flag or variable, for the message.

// The usage error "NAME cannot be TEXT".
inline Error bad_value(std::string_view name, const std::string& text, const std::string& hint) {
  return usage_error(sformat("{} cannot be {}", name, shell_quote(text)), hint);
}

// Returns nothing unless `text` is a whole number from `least` to `most`.
inline std::optional<std::size_t> number_in(std::string_view text, std::size_t least,
                                            std::size_t most) {
  const auto number = whole_number(trim(text));
  return number && *number >= least && *number <= most ? number : std::nullopt;
}
// The same, but throws Fault::usage.
inline std::size_t parse_count(std::string_view name, const std::string& text, std::size_t least,
                               std::size_t most) {
  if (const auto number = number_in(text, least, most)) return *number;
  throw bad_value(name, text, sformat("give a whole number from {} to {}", least, most));
}
// Reads "90", "0.5", "30m" or "2h". Throws Fault::usage.
inline double parse_seconds(std::string_view name, const std::string& text) {
  if (const auto seconds = parse_duration(text)) return *seconds;
  throw bad_value(name, text, "give seconds, as in 90 or 0.5, or 30m or 2h; 0 is no limit");
}

}  // namespace kpack
