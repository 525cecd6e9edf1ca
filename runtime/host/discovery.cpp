// The platforms that are known from a few files.
#include "host/discovery.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "gpu/architecture.hpp"
#include "host/find_library.hpp"

namespace kpack {

Diagnostic all_hidden_by(const std::string& variable, const std::string& value) {
  return {sformat("no device is visible with {}={}", variable, shell_quote(value)),
          "correct that list, or unset it"};
}

Strings opencl_drivers(const Environment& environment) {
  const std::string place =
      environment.get("OCL_ICD_VENDORS")
          .value_or(environment.get("OPENCL_VENDOR_PATH").value_or("/etc/OpenCL/vendors"));
  Strings files = is_folder(place) ? paths_matching(place, "*.icd") : Strings{};
  if (!is_folder(place) && environment.get("OCL_ICD_VENDORS")) files.push_back(place);
  Strings drivers = split(environment.get("OCL_ICD_FILENAMES").value_or(""), ":");
  for (const auto& file : files) {
    const std::string path = contains(file, "/") ? file : "/etc/OpenCL/vendors/" + file;
    drivers.emplace_back(trim(file.ends_with(".icd") ? try_read_file(path).value_or("") : file));
  }
  std::erase(drivers, "");
  return drivers;
}

// An image may name a driver that only a container runtime would put there.
void find_opencl(const Host& host, const Environment& environment, Gpus& gpus) {
  Platform& found = gpus.platforms.emplace_back(Platform{platform::opencl});
  const Strings named = opencl_drivers(environment);
  Strings present;
  for (const auto& driver : named) {
    if (contains(driver, "/") ? is_file(driver) : find_host_library(driver, host).has_value())
      present.push_back(name_of(driver));
  }
  found.driver = join(present, ", ");
  found.is_installed = !named.empty();
  if (!present.empty()) return;
  found.trouble = {
      named.empty() ? "no OpenCL driver is named in /etc/OpenCL/vendors"
                    : sformat("no OpenCL driver was found, though {} is named", join(named, ", ")),
      "install the GPU's, or PoCL to run on the CPU"};
}

void find_accelerator(const Accelerator& kind, const Environment& environment, Gpus& gpus) {
  Platform& found = gpus.platforms.emplace_back(Platform{kind.name});
  found.variable = kind.variable;
  Strings nodes = paths_matching("/", kind.device_nodes.substr(1));
  found.is_installed = !nodes.empty();
  std::erase_if(nodes, [](const auto& node) { return access(node.c_str(), R_OK | W_OK) != 0; });
  std::sort(nodes.begin(), nodes.end(), is_older_version);
  if (nodes.empty()) {
    found.trouble = {
        sformat("no {} device was found that can be opened ({})", kind.name, kind.device_nodes),
        "install its driver, and give this user or container its device nodes"};
    return;
  }
  const auto list = environment.find(kind.variable);
  DeviceList places = apply_visibility_list(list.value_or(""), Strings(nodes.size()));
  while (!list && places.size() < nodes.size()) places.push_back(places.size());
  for (const std::size_t place : places) {
    const std::string number = std::to_string(place);
    gpus.devices.push_back({kind.name, number, nodes[place], "", number});
  }
  if (places.empty()) found.trouble = all_hidden_by(kind.variable, list.value_or(""));
}

}  // namespace kpack
