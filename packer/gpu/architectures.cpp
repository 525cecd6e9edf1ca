#include "gpu/architectures.hpp"

#include <map>
#include <set>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "gpu/vendor.hpp"
#include "host/kernel_families.hpp"

namespace kpack {

void check_architectures(const Manifest& manifest) {
  std::map<std::string, DeviceCode> own = kernel_families(manifest.gpu.code);
  for (const auto& [path, code] : manifest.gpu.code) {
    if (!code.of_vendor && !is_within(path, layout::kernels)) own.emplace(path, code);
  }
  std::set<std::string> platforms;
  for (const Suite& suite : manifest.suites)
    platforms.insert(suite.gpu.platforms.begin(), suite.gpu.platforms.end());
  for (const auto& [path, code] : own) platforms.insert(platform_of(code.targets().front()));
  Strings supported;
  for (const Vendor& vendor : vendors()) {
    if (platforms.contains(vendor.platform)) supported.push_back(vendor.title + "'s");
  }
  for (const auto& architecture : manifest.gpu.architectures) {
    const std::string otherwise = sformat(", or take {} out of --arch", architecture);
    if (!supported.empty() && !platforms.contains(platform_of(architecture))) {
      throw Error(sformat("the tests cannot run on {}: they are all for {} GPUs", architecture,
                          join(supported, " or ")),
                  "add a build for it to --tests" + otherwise);
    }
    for (const auto& [path, code] : own) {
      if (const auto misfit = find_misfit(code, {architecture})) {
        throw Error(sformat("{} cannot run on {}: it {}", layout::short_name(path), architecture,
                            misfit->diagnostic.problem),
                    misfit->diagnostic.remedy + otherwise);
      }
    }
  }
}

}  // namespace kpack
