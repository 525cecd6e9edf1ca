#include "host/test_environment.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "gpu/devices.hpp"

namespace kpack {

Environment environment_for_tests(const Manifest& manifest, const TestFolders& folders) {
  Environment environment = Environment::inherited();
  const std::map<std::string, std::string> ours{{"KPACK_ROOT", folders.root},
                                                {"KPACK_KERNEL_DIR", folders.kernels},
                                                {"KPACK_OUTPUT_DIR", folders.output}};
  Strings lists = visibility_variables();
  for (const Accelerator& kind : manifest.gpu.accelerators) lists.push_back(kind.variable);
  for (auto [name, value] : manifest.environment) {
    // The devices that the caller was given may be all that are its to use.
    if (holds(lists, name) && environment.find(name)) continue;
    for (const auto& [our_name, path] : ours) {
      value = replace_all(std::move(value), sformat("${{{}}}", our_name), path);
    }
    environment.set(name, value);
  }
  for (const auto& [name, path] : ours) environment.set(name, path);
  return environment;
}

}  // namespace kpack
