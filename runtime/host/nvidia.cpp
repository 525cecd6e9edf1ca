// The driver applies CUDA_VISIBLE_DEVICES itself, so the probe touches no GPU that is not ours.
#include <algorithm>
#include <map>
#include <set>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "gpu/architecture.hpp"
#include "gpu/cuda.hpp"
#include "host/discovery.hpp"
#include "host/find_library.hpp"

namespace kpack {
namespace {

constexpr const char* variable = "CUDA_VISIBLE_DEVICES";
constexpr std::string_view mark = "kpack-probe ";

using Fields = std::map<std::string, std::string>;

struct Answer {
  Fields fields;
  std::vector<Fields> devices;
};

Answer read_answer(const std::string& output) {
  Answer answer;
  for (const auto& line : split(output, "\n")) {
    const auto tab = line.find('\t');
    if (!line.starts_with(mark) || tab == std::string::npos) continue;
    const std::string key = line.substr(mark.size(), tab - mark.size());
    if (key == "device") answer.devices.emplace_back();
    answer.fields[key] = line.substr(tab + 1);
    if (!answer.devices.empty()) answer.devices.back()[key] = line.substr(tab + 1);
  }
  return answer;
}

std::optional<Diagnostic> trouble_in(Fields& fields, const Captured& probe) {
  constexpr const char* reinstall = "install the driver again";
  if (fields.contains("done")) return std::nullopt;
  if (fields.contains("error"))
    return explain_cuda_error(whole_number(fields["error"]).value_or(0));
  if (fields.contains("unloadable")) {
    return Diagnostic{"the driver does not load: " + fields["unloadable"], reinstall};
  }
  if (fields.contains("lacks"))
    return Diagnostic{"libcuda.so.1 lacks " + fields["lacks"], reinstall};
  if (!fields.contains("calling")) {
    return Diagnostic{sformat("the probe {} before it reached the driver: {}",
                              probe.ending.describe(), trim(probe.output)),
                      "see whether LD_PRELOAD is the cause"};
  }
  if (probe.ending.kind == Ending::Kind::timed_out) {
    return Diagnostic{
        sformat("the driver hung in {}, past {}", fields["calling"], probe.ending.reason),
        "see what dmesg says, as a GPU may need a reset; if it is only slow, raise "
        "KPACK_PROBE_TIMEOUT"};
  }
  return Diagnostic{
      sformat("the driver crashed in {}: the probe {}", fields["calling"], probe.ending.describe()),
      "see what nvidia-smi and dmesg say"};
}

// A UUID means the same in any order of counting, so that is what a process is given.
Device make_device(Fields& fields, const std::string& number, const std::string& item) {
  Device device{.platform = platform::nvidia,
                .number = number,
                .name = fields["name"].empty() ? "NVIDIA GPU" : fields["name"],
                .abilities = {"sm_" + fields["device"]},
                .exclusive = fields["mode"] == "3"};
  const std::string& card = fields["uuid"];
  const std::string& instance = fields["instance"];
  const bool is_mig = item.starts_with("MIG-") || (!card.empty() && card != instance);
  if (!instance.empty()) {
    device.uuid = (is_mig ? "MIG-" : "GPU-") + instance;
  } else if (!card.empty()) {
    device.uuid = "GPU-" + card;
  }
  device.token = item.starts_with("MIG-") ? item : device.uuid;
  return device;
}

std::vector<Device> make_devices(Answer& answer, const Environment& environment,
                                 Strings& warnings) {
  const auto list = environment.find(variable);
  Strings items = list ? split(*list, ",") : Strings(answer.devices.size());
  // Whatever a driver says, the caller's list is the whole pool.
  const bool heeded = answer.devices.size() <= items.size();
  const bool by_number = std::ranges::all_of(
      items, [](const auto& item) { return whole_number(trim(item)).has_value(); });
  const auto is_on = [&](const char* name) { return environment.get(name).value_or("0") != "0"; };
  std::vector<Device> devices;
  std::set<std::string> tokens;
  for (std::size_t i = 0; i < std::min(items.size(), answer.devices.size()) && list != ""; ++i) {
    const std::string item(trim(items[i]));
    Fields& fields =
        answer.devices[heeded ? i : whole_number(item).value_or(i) % answer.devices.size()];
    const std::string number = by_number ? item : std::to_string(i);
    if (fields["mode"] == "2") {
      warnings.push_back(
          sformat("GPU {} is passed over, as its compute mode is Prohibited", number));
      continue;
    }
    Device& device = devices.emplace_back(make_device(fields, number, item));
    if (!heeded || device.token.empty() || !tokens.insert(device.token).second) {
      device.token = list ? item : device.number;
    }
    device.abilities.takes_ptx = !is_on("CUDA_DISABLE_PTX_JIT");
    device.abilities.takes_cubins = !is_on("CUDA_FORCE_PTX_JIT");
  }
  return devices;
}

std::string driver_version(const std::string& library) {
  const std::string name = name_of(try_real_path(library).value_or(""));
  if (matches_glob("libcuda.so.???.*", name)) return name.substr(name.find(".so.") + 4);
  return nvidia_module_version(try_read_file("/proc/driver/nvidia/version").value_or(""));
}

}  // namespace

std::string nvidia_module_version(std::string_view text) {
  for (const auto& word : words(text.substr(0, text.find('\n')))) {
    if (contains(word, ".") && word.find_first_not_of("0123456789.") == std::string::npos) {
      return word;
    }
  }
  return {};
}

void find_nvidia(const Host& host, const Environment& environment, const Probe& probe, Gpus& gpus) {
  Platform& found = gpus.platforms.emplace_back(Platform{platform::nvidia});
  found.variable = variable;
  const auto library = find_host_library("libcuda.so.1", host);
  if (!library) {
    found.trouble = {"no NVIDIA driver was found (libcuda.so.1)",
                     "install it, or start the container with --gpus or --nv"};
    return;
  }
  found.is_installed = true;
  found.driver = driver_version(*library);
  const Captured captured = probe(*library);
  Answer answer = read_answer(captured.output);
  found.cuda_version = cuda_version_from_number(whole_number(answer.fields["version"]).value_or(0));
  found.trouble = trouble_in(answer.fields, captured);
  if (found.trouble && answer.fields.contains("ordinal")) {
    found.trouble->problem += sformat(", at visible device {}", answer.fields["ordinal"]);
    found.trouble->remedy += sformat("; or leave that one out of {}", variable);
  }
  if (found.trouble && answer.fields["error"] != "100") return;

  std::vector<Device> devices = make_devices(answer, environment, gpus.warnings);
  for (Device& device : devices) device.abilities.cuda_version = found.cuda_version;
  gpus.devices.insert(gpus.devices.end(), devices.begin(), devices.end());
  const auto list = environment.find(variable);
  if (!devices.empty()) {
    found.trouble.reset();
  } else if (list && (answer.devices.empty() || list->empty())) {
    found.trouble = all_hidden_by(variable, *list);
  } else if (answer.devices.empty()) {
    found.trouble = explain_cuda_error(100);
  } else {
    found.trouble = {"every GPU's compute mode is Prohibited",
                     "as root, run nvidia-smi -c DEFAULT"};
  }
}

}  // namespace kpack
