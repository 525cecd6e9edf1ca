#include "host/test_environment.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "gpu/devices.hpp"

namespace kpack {

namespace {

// The packed interpreter ignores a variable that has its copy's value. So it heeds what a test sets
// for a child, while the host's own Python still gets the user's.
void note_python_variables(const Manifest& manifest, Environment& environment) {
  for (const auto& entry : Strings(environment.entries())) {
    const std::string name = entry.substr(0, entry.find('='));
    if (matches_any({"PYTHON*", "PYTEST_*"}, name) && !manifest.environment.contains(name))
      environment.set(host_variable_prefix + name, environment.find(name).value_or(""));
  }
}

}  // namespace

Environment environment_for_tests(const Manifest& manifest, const TestFolders& folders) {
  Environment environment = Environment::inherited();
  const std::map<std::string, std::string> ours{{"KPACK_ROOT", folders.root},
                                                {"KPACK_KERNEL_DIR", folders.kernels},
                                                {"KPACK_OUTPUT_DIR", folders.output}};
  // The devices that the caller was given may be all that are its to use. The vendors' variables
  // override one another, so any one of the caller's rules out all that were packed.
  const auto is_set = [&](const std::string& name) { return environment.find(name).has_value(); };
  Strings ruled_out =
      std::ranges::any_of(visibility_variables(), is_set) ? visibility_variables() : Strings{};
  for (const Accelerator& kind : manifest.gpu.accelerators) {
    if (is_set(kind.variable)) ruled_out.push_back(kind.variable);
  }
  if (manifest.python.is_embedded()) note_python_variables(manifest, environment);
  for (auto [name, value] : manifest.environment) {
    if (holds(ruled_out, name)) continue;
    for (const auto& [our_name, path] : ours) {
      value = replace_all(std::move(value), sformat("${{{}}}", our_name), path);
    }
    environment.set(name, value);
  }
  for (const auto& [name, path] : ours) environment.set(name, path);
  return environment;
}

}  // namespace kpack
