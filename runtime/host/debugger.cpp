#include "host/debugger.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "bundle/layout.hpp"
#include "gpu/vendor.hpp"
#include "process/spawn.hpp"

namespace kpack {
namespace {

// Quotes `word` for a gdb command that takes several words.
std::string gdb_quote(const std::string& word) {
  return "\"" + replace_all(replace_all(word, "\\", "\\\\"), "\"", "\\\"") + "\"";
}

Strings chosen_debugger(const std::string& text, const Environment& environment) {
  Strings command = shell_words(text).value_or(Strings{});
  const auto path = command.empty() ? std::nullopt : find_program(command.front(), environment);
  if (!path) {
    throw usage_error(sformat("KPACK_DEBUGGER is {}, which names no program", shell_quote(text)),
                      "give the name or the path of a gdb, or unset the variable");
  }
  command.front() = *path;
  return command;
}

}  // namespace

Strings find_debugger(const Strings& programs, const Environment& environment) {
  if (const auto chosen = environment.get("KPACK_DEBUGGER"))
    return chosen_debugger(*chosen, environment);
  Strings names;
  for (const auto& program : programs) {
    if (const auto path = find_program(program, environment)) return {*path};
    if (!contains(program, "/")) names.push_back(program);
  }
  throw Error(sformat("this machine has no {}", join(names, " or ")),
              "install it, or set KPACK_DEBUGGER to its path");
}

Strings vendor_debuggers(const Strings& platforms, const Environment& environment) {
  Strings programs;
  for (const Vendor& vendor : vendors()) {
    const Toolkit& toolkit = vendor.toolkit;
    if (!contains(platforms, vendor.platform) || toolkit.debugger.empty()) continue;
    programs.push_back(toolkit.debugger);
    const auto add = [&](const std::string& prefix) {
      programs.push_back(join_path(prefix, "bin/" + toolkit.debugger));
    };
    for (const auto& name : toolkit.variables) {
      if (const auto prefix = environment.get(name)) add(*prefix);
    }
    for (const auto& pattern : toolkit.usual_prefixes) {
      for (const auto& prefix : paths_matching("/", pattern)) add(prefix);
    }
  }
  return programs;
}

Strings commands_to_find_sources(const PathMap& paths,
                                 const std::function<std::string(const std::string&)>& path_of) {
  Strings commands;
  for (const auto& [old_path, entry] : paths.entries) {
    if (!layout::is_the_users(entry)) continue;
    // gdb takes the first rule that fits, so a path must come before the folders that it lies in.
    commands.insert(commands.begin(), sformat("set substitute-path {} {}", gdb_quote(old_path),
                                              gdb_quote(path_of(entry))));
  }
  return commands;
}

std::string command_to_trust(const std::string& folder) {
  // The value is a list of globs, in which a colon cannot be quoted.
  std::string pattern;
  for (const char c : folder) pattern += contains(":[\\*", std::string_view(&c, 1)) ? '?' : c;
  return "add-auto-load-safe-path " + pattern;
}

void add_commands(Strings& arguments, const char* flag, const Strings& commands) {
  for (const auto& command : commands) arguments.insert(arguments.end(), {flag, command});
}

}  // namespace kpack
