#include "host/host_python.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "process/capture.hpp"

namespace kpack {
namespace {

constexpr const char* oldest_python = "3.8";
constexpr double seconds_to_answer = 60;
constexpr const char* choose_another = "put a newer python3 on PATH, or name one in KPACK_PYTHON";

// Prints the version, and then the arguments that name no module. It runs on Python 2 too. Each
// line has a mark, because a start-up file may also print.
constexpr const char* query_script = R"(import sys
print("kpack: %d.%d.%d" % sys.version_info[:3])
del sys.path[0]
if sys.version_info >= (3, 8):
    from importlib.util import find_spec
    print("kpack: " + " ".join(name for name in sys.argv[1:] if not find_spec(name)))
)";

// Returns the `modules` that the host's Python lacks, and fills in its version or its obstacle.
Strings find_missing(HostPython& python, const Strings& modules, const Environment& environment) {
  Command command{{python.path, "-c", query_script}, environment, "/"};
  command.arguments.insert(command.arguments.end(), modules.begin(), modules.end());
  const auto [ending, output] = run_captured(command, seconds_to_answer);
  Strings answers;
  for (const auto& line : lines_of(output)) {
    if (line.starts_with("kpack:")) answers.emplace_back(trim(line.substr(6)));
  }
  if (!ending.exited_with(0) || answers.empty()) {
    python.obstacle = {
        sformat("{} does not work: it {}\n{}", python.path, ending.describe(), trim(output)),
        "mend it, or name another in KPACK_PYTHON"};
    return {};
  }
  python.version = answers.front();
  return answers.size() > 1 ? words(answers[1]) : modules;
}

// A packed Python looks for host modules on PYTHONPATH, and then where the host's Python looks.
void check_host_modules(Strings modules, const Environment& environment, HostPython& python) {
  for (const auto& folder : split(environment.get("PYTHONPATH").value_or(""), ":")) {
    std::erase_if(modules, [&](const auto& name) {
      return is_folder(join_path(folder, name)) || !paths_matching(folder, name + ".*").empty();
    });
  }
  if (!modules.empty() && !python.path.empty()) {
    const Strings missing = find_missing(python, modules, environment);
    if (!python.obstacle)
      std::erase_if(modules, [&](const auto& name) { return !contains(missing, name); });
  }
  if (modules.empty()) return;
  python.lack = {"the bundle leaves these Python modules to this host, which lacks them: " +
                     join(modules, ", "),
                 "put their folder on PYTHONPATH, or name a Python that has them in KPACK_PYTHON"};
}

}  // namespace

HostPython examine_python(const Manifest& manifest, const Environment& environment) {
  const PythonFacts& facts = manifest.python;
  if (!facts.is_hosts && facts.host_modules.empty()) return {};
  const std::string name = environment.get("KPACK_PYTHON").value_or("python3");
  HostPython python{find_program(name, environment).value_or("")};
  if (!facts.is_hosts) {
    check_host_modules(facts.host_modules, environment, python);
    return python;
  }
  if (python.path.empty()) {
    python.obstacle = {sformat("this bundle uses the host's Python, and {} was not found", name),
                       "install it, name one in KPACK_PYTHON, or pack with --python embed"};
    return python;
  }
  Strings modules = facts.host_modules;
  // A Python framework is named after its module.
  const auto suite = std::ranges::find_if(manifest.suites, &Suite::uses_host_python);
  if (suite != manifest.suites.end()) modules.push_back(python.runner = suite->framework);
  Strings missing = find_missing(python, modules, environment);
  if (python.obstacle) return python;
  python.has_runner = std::erase(missing, python.runner) == 0;
  const std::string description = sformat("{} is Python {}", python.path, python.version);
  if (is_older_version(python.version, oldest_python)) {
    python.obstacle = {
        sformat("{}, which is too old: {} or later is needed", description, oldest_python),
        choose_another};
  } else if (!python.has_runner && is_older_version(python.version, facts.oldest_for_carried)) {
    python.obstacle = {sformat("{} and has no {}, and the packed one needs {} or later",
                               description, python.runner, facts.oldest_for_carried),
                       sformat("install {} there, or {}", python.runner, choose_another)};
  } else if (!missing.empty()) {
    python.lack = {sformat("{} lacks what the tests import: {}", python.path, join(missing, ", ")),
                   "install that there, or name another Python in KPACK_PYTHON"};
  }
  return python;
}

}  // namespace kpack
