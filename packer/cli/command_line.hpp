// Turns kpack's arguments into a value. Parsing reads no file and prints nothing.
#pragma once

#include <string>

#include "base/text.hpp"
#include "lab/fleet/fleet.hpp"
#include "options/options.hpp"

namespace kpack {

// What the user asked for. Most actions have the name of their command.
enum class Action {
  print_text,  // --help, and `kpack manual`.
  print_version,
  print_notices,
  bundle,
  init,
  validate,
  migrate,
  generate,
  clean,
  run,
  merge,
  cache,
  inspect,
  verify,
  extract,
  why,
  debug,
};

struct Invocation {
  Action action = Action::print_text;
  Options flags;       // For bundle, and the commands that look after kpack.toml.
  FleetOptions fleet;  // For run. merge uses its `reports`, which name the outputs.
  Strings reports;     // The reports to merge.
  std::string bundle;  // The bundle to look inside.
  std::string text;    // The text to print, or the last argument of cache, extract, why or debug.
  bool json = false;   // inspect --json.
  Strings debugger_arguments;
};

// `arguments` lacks the program's name. A bad command line throws Fault::usage.
Invocation parse_command_line(Strings arguments);

}  // namespace kpack
