#include "gpu/architectures.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "bundle/layout.hpp"
#include "gpu/architecture.hpp"
#include "host/kernel_families.hpp"

namespace kpack {

Strings parse_architectures(const Strings& values) {
  Strings names;
  for (const auto& typed : words(replace_all(replace_all(join(values, " "), ",", " "), ";", " "))) {
    const std::string name = parse_architecture(typed);
    if (name.empty()) {
      NearestMatch nearest(typed);
      for (const auto& known : known_architectures()) nearest.offer(known);
      throw usage_error(sformat("there is no architecture {}", shell_quote(typed)),
                        nearest.hint("choose from " + join(known_architectures(), ", ")));
    }
    if (!contains(names, name)) names.push_back(name);
  }
  if (names.empty() && !values.empty()) {
    throw usage_error("--arch names no architecture", "give a list, such as sm_90,gfx90a");
  }
  std::sort(names.begin(), names.end(), comes_before);
  return names;
}

void check_architectures(const Manifest& manifest) {
  std::map<std::string, DeviceCode> own = kernel_families(manifest.gpu.code);
  for (const auto& [path, code] : manifest.gpu.code) {
    if (!code.of_vendor && !is_within(path, layout::kernels)) own.emplace(path, code);
  }
  std::set<std::string> platforms;
  for (const Suite& suite : manifest.suites)
    platforms.insert(suite.gpu.platforms.begin(), suite.gpu.platforms.end());
  for (const auto& [path, code] : own) platforms.insert(platform_of(code.targets().front()));
  const auto any_is_for = [&](const std::string& platform) { return platforms.contains(platform); };
  for (const auto& architecture : manifest.gpu.architectures) {
    const std::string otherwise = sformat(", or take {} out of --arch", architecture);
    const std::string platform = platform_of(architecture);
    if (!any_is_for(platform) && (any_is_for(platform::nvidia) || any_is_for(platform::amd))) {
      throw Error(sformat("the tests cannot run on {}: they are all for {} GPUs", architecture,
                          platform == platform::amd ? "NVIDIA's" : "AMD's"),
                  "add a build for it to --tests" + otherwise);
    }
    for (const auto& [path, code] : own) {
      if (const auto misfit = find_misfit(code, {architecture})) {
        throw Error(sformat("{} cannot run on {}: it {}", layout::short_name(path), architecture,
                            misfit->trouble.problem),
                    misfit->trouble.remedy + otherwise);
      }
    }
  }
}

}  // namespace kpack
