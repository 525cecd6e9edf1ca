// The part of NVIDIA's driver API and of NVML that the probe uses. kpack builds without NVIDIA's
// headers, so tests/integration/gpus/nvidia-headers.sh compares each line here with them.
#pragma once

#include <cstddef>

namespace kpack::nvidia {

// A function that returns 0 for success, and otherwise an error's number.
template <typename... Parameters>
struct Function {
  using Pointer = int (*)(Parameters...);
  const char* name;
};

using Handle = void*;
using Count = unsigned long long;

// From cuda.h.

constexpr int compute_mode = 20;
constexpr int capability_major = 75;
constexpr int capability_minor = 76;
constexpr int mps_enabled = 133;

constexpr Function<int*> driver_version{"cuDriverGetVersion"};
constexpr Function<unsigned> init{"cuInit"};
constexpr Function<int*> device_count{"cuDeviceGetCount"};
constexpr Function<int*, int> device_at{"cuDeviceGet"};
constexpr Function<int*, int, int> attribute{"cuDeviceGetAttribute"};
constexpr Function<char*, int, int> device_name{"cuDeviceGetName"};
constexpr Function<char*, int, int> pci_address{"cuDeviceGetPCIBusId"};
constexpr Function<void*, int> card_uuid{"cuDeviceGetUuid"};
constexpr Function<void*, int> instance_uuid{"cuDeviceGetUuid_v2"};
constexpr Function<Handle*, int> retain_context{"cuDevicePrimaryCtxRetain"};
constexpr Function<Handle> set_context{"cuCtxSetCurrent"};
constexpr Function<Handle*, const void*> load_module{"cuModuleLoadData"};
constexpr Function<Handle*, Handle, const char*> find_kernel{"cuModuleGetFunction"};
constexpr Function<Count*, std::size_t> allocate_memory{"cuMemAlloc_v2"};
constexpr Function<Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                   Handle, void**, void**>
    launch_kernel{"cuLaunchKernel"};
constexpr Function<void*, Count, std::size_t> copy_to_host{"cuMemcpyDtoH_v2"};

// From nvml.h.

constexpr int corrected_errors = 0;
constexpr int uncorrected_errors = 1;
constexpr int since_driver_load = 0;
constexpr Count xid_events = 8;
constexpr unsigned recovery_action_field = 230;

struct Memory {
  Count total;
  Count free;
  Count used;  // With what the driver has reserved for itself.
};

struct MemoryInDetail {
  unsigned version = sizeof(MemoryInDetail) | 2U << 24U;
  Count total = 0;
  Count reserved = 0;
  Count free = 0;
  Count used = 0;
};

struct Process {
  unsigned id;
  Count memory;
  unsigned gpu_instance;
  unsigned compute_instance;
};

struct Event {
  Handle device;
  Count type;
  Count data;
  unsigned gpu_instance;
  unsigned compute_instance;
};

struct Field {
  unsigned id;
  unsigned scope;
  long long time;
  long long latency;
  int value_type;
  int result;
  Count value;
};

constexpr Function<> init_nvml{"nvmlInit_v2"};
constexpr Function<const char*, Handle*> handle_by_uuid{"nvmlDeviceGetHandleByUUID"};
constexpr Function<const char*, Handle*> handle_by_address{"nvmlDeviceGetHandleByPciBusId_v2"};
constexpr Function<Handle, Handle*> card_of_instance{
    "nvmlDeviceGetDeviceHandleFromMigDeviceHandle"};
constexpr Function<Handle*> create_event_set{"nvmlEventSetCreate"};
constexpr Function<Handle, Count, Handle> register_events{"nvmlDeviceRegisterEvents"};
constexpr Function<Handle, Event*, unsigned> next_event{"nvmlEventSetWait_v2"};
constexpr Function<Handle, Memory*> memory_info{"nvmlDeviceGetMemoryInfo"};
constexpr Function<Handle, MemoryInDetail*> memory_in_detail{"nvmlDeviceGetMemoryInfo_v2"};
constexpr Function<Handle, int, int, Count*> ecc_errors{"nvmlDeviceGetTotalEccErrors"};
constexpr Function<Handle, Count*> throttle_reasons{"nvmlDeviceGetCurrentClocksThrottleReasons"};
constexpr Function<Handle, int, Field*> field_values{"nvmlDeviceGetFieldValues"};
constexpr Function<Handle, unsigned*, Process*> running_processes{
    "nvmlDeviceGetComputeRunningProcesses_v2"};

}  // namespace kpack::nvidia
