#include "gpu/cuda.hpp"

#include <map>

#include "base/format.hpp"
#include "base/text.hpp"

namespace kpack {
namespace {

std::uint64_t part_of(std::string_view version, std::size_t place) {
  const Strings parts = split(version, ".");
  return place < parts.size() ? whole_number(parts[place]).value_or(0) : 0;
}

}  // namespace

std::string oldest_driver_for(std::string_view cuda_version) {
  static const std::map<std::uint64_t, std::string> drivers{
      {11, "450.80.02"}, {12, "525"}, {13, "580"}};
  const auto found = drivers.find(part_of(cuda_version, 0));
  return found != drivers.end() ? found->second : "";
}

bool driver_runs_toolkit(std::string_view driver, std::string_view toolkit) {
  return driver.empty() || part_of(driver, 0) >= part_of(toolkit, 0);
}

std::string cuda_version_of_ptx(std::string_view isa_version) {
  const std::uint64_t major = part_of(isa_version, 0);
  const std::uint64_t minor = part_of(isa_version, 1);
  if (major < 7) return {};
  // CUDA 12.6 brought no ISA of its own.
  return sformat("{}.{}", major + 4, major == 8 && minor > 5 ? minor + 1 : minor);
}

std::string cuda_version_from_number(unsigned long number) {
  return number == 0 ? "" : sformat("{}.{}", number / 1000, number % 1000 / 10);
}

Diagnostic explain_cuda_error(unsigned long code) {
  constexpr const char* update = "update the driver";
  static const std::map<unsigned long, Diagnostic> known{
      {34,
       {"libcuda.so.1 is the toolkit's stub, and not a driver",
        "take the stubs folder off LD_LIBRARY_PATH, and install the driver if there is none"}},
      {35, {"the driver is too old, or there is none", "install or update the driver"}},
      {36, {"a call needs a newer driver", update}},
      {100,
       {"the driver finds no GPU",
        "see whether nvidia-smi does; a container needs --gpus, and a Slurm job --gres=gpu"}},
      {101, {"the driver refuses the list of devices", "correct CUDA_VISIBLE_DEVICES"}},
      {209, {"there is no code for this GPU", "rebuild for its architecture"}},
      {221, {"the driver's PTX compiler is missing", "install libnvidia-ptxjitcompiler"}},
      {222, {"the PTX is too new for the driver", update}},
      {802, {"the system is not ready", "on a machine with NVSwitch, start nvidia-fabricmanager"}},
      {803,
       {"libcuda and the kernel module are of different versions",
        "reboot after a driver's update, or take an older cuda-compat off the library path"}},
      {804,
       {"this GPU does not support cuda-compat",
        "take cuda-compat off the library path, and update the driver"}},
  };
  const auto found = known.find(code);
  Diagnostic trouble = found != known.end()
                           ? found->second
                           : Diagnostic{"the driver fails", "see what nvidia-smi and dmesg say"};
  trouble.problem += sformat(" (CUDA error {})", code);
  return trouble;
}

}  // namespace kpack
