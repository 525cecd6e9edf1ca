#include "report/gpu_text.hpp"

#include "base/format.hpp"
#include "gpu/vendor.hpp"

namespace kpack {

std::string describe(const Device& device) {
  const std::string& architecture = device.abilities.architecture;
  return architecture.empty() ? device.name : sformat("{} ({})", device.name, architecture);
}

std::string describe_driver(const Platform& platform) {
  Strings parts;
  if (!platform.driver.empty()) parts.push_back("driver " + platform.driver);
  if (!platform.toolkit_version.empty())
    parts.push_back(find_vendor(platform.name)->toolkit.title + " " + platform.toolkit_version);
  return join(parts, ", ");
}

Strings describe_devices(const Gpus& gpus) {
  Strings lines;
  for (auto first = gpus.devices.begin(); first != gpus.devices.end();) {
    std::string labels = first->label();
    auto next = first + 1;
    for (; next != gpus.devices.end() && describe(*next) == describe(*first); ++next) {
      labels += ", " + next->number;
    }
    const std::string driver = describe_driver(*gpus.find(first->platform));
    lines.push_back(
        sformat("{}: {}{}{}", labels, describe(*first), driver.empty() ? "" : "; ", driver));
    first = next;
  }
  return lines;
}

std::string describe(const Diagnostic& diagnostic) {
  return sformat("{}; {}", diagnostic.problem, diagnostic.remedy);
}

}  // namespace kpack
