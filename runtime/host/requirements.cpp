#include "host/requirements.hpp"

#include <algorithm>

#include "base/error.hpp"

#include "base/format.hpp"
#include "base/path.hpp"
#include "base/spawn.hpp"

namespace kpack {
namespace {

// A relative path starts at the suite's folder, which need not be unpacked yet. It gets the
// benefit of the doubt here, and fails at its start if it must.
bool can_start(const std::string& program, const Environment& environment) {
  const Strings folders = split(environment.get("PATH").value_or("/bin"), ":");
  const auto is_relative = [](const std::string& path) { return !path.starts_with('/'); };
  const bool in_doubt = contains(program, "/")
                            ? is_relative(program)
                            : std::any_of(folders.begin(), folders.end(), is_relative);
  return in_doubt || find_program(program, environment);
}

}  // namespace

std::string interpreter_name(const Strings& interpreter) {
  if (name_of(interpreter.front()) != "env") return interpreter.front();
  // Past any other option of env's, we could not tell the program from the option's value.
  const auto word = std::find_if(interpreter.begin() + 1, interpreter.end(), [](const auto& text) {
    return text != "-S" && !contains(text, "=");
  });
  return word == interpreter.end() || word->starts_with('-') ? interpreter.front() : *word;
}

void check_interpreter(const Suite& suite, const Environment& environment) {
  if (suite.interpreter.empty()) return;
  for (const auto& program : {suite.interpreter.front(), interpreter_name(suite.interpreter)}) {
    if (!can_start(program, environment)) {
      throw Error(sformat("the script {} needs {}, which this host lacks", suite.id, program),
                  "install it, or name the other suites to run just those");
    }
  }
}

}  // namespace kpack
