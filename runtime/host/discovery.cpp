#include "host/discovery.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "gpu/architecture.hpp"
#include "host/find_library.hpp"

namespace kpack {
namespace {

// OpenCL's drivers choose among their devices themselves, so only the drivers are looked for. A
// container image may name a driver that is there only if the container runtime mounts it.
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
  found.failure = {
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
    found.failure = {
        sformat("no {} device was found that can be opened ({})", kind.name, kind.device_nodes),
        "install its driver, and give this user or container its device nodes"};
    return;
  }
  const auto list = environment.find(kind.variable);
  DeviceList indexes = apply_visibility_list(list.value_or(""), Strings(nodes.size()));
  while (!list && indexes.size() < nodes.size()) indexes.push_back(indexes.size());
  for (const std::size_t index : indexes) {
    const std::string number = std::to_string(index);
    gpus.devices.push_back({kind.name, number, nodes[index], "", number});
  }
  if (indexes.empty()) found.failure = all_hidden_by(kind.variable, list.value_or(""));
}

}  // namespace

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

Gpus find_gpus(const Strings& platforms, const std::vector<Accelerator>& accelerators,
               const Host& host, const Environment& environment, const ProbeRunner& run_probe) {
  const DeviceSearch search{
      .environment = environment,
      .find_library = [&](const std::string& name) { return find_host_library(name, host); },
      .run_probe = run_probe};
  Gpus gpus;
  for (const Vendor& vendor : vendors()) {
    if (contains(platforms, vendor.platform)) vendor.driver.find_devices(search, gpus);
  }
  if (contains(platforms, platform::opencl)) find_opencl(host, environment, gpus);
  for (const Accelerator& kind : accelerators) {
    if (contains(platforms, kind.name)) find_accelerator(kind, environment, gpus);
  }
  return gpus;
}

}  // namespace kpack
