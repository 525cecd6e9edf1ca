#!/usr/bin/env bash
# The probe's declarations of NVIDIA's calls agree with cuda.h and nvml.h, and the real libraries export each call.
source "$(dirname "$0")/../../support/gpu.sh"

need nvcc
need_package cuda-nvml-dev-13.2.51
need_package cuda-compat-impl-595.45.04
api=$root/launcher/probe/nvidia_api.hpp
nvml=$(dirname "$(find "$KPACK_DEV_CACHE/packages/cuda-nvml-dev-13.2.51" -name nvml.h -type f)")
tr -d '\n' <"$api" | grep -oP '\w+\{ *"(cu|nvml)\w+(?=")' | tr -s '{" ' ' ' >calls
same "$(wc -l <calls)" "$(grep -c '^constexpr Function<' "$api")"

cat >check.cpp <<'END'
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <cuda.h>
#include <nvml.h>
#include <type_traits>
#include "nvidia_api.hpp"
using namespace kpack::nvidia;

// Two types are alike if a call passes them alike. A void* stands for any pointer.
template <class Ours, class Theirs> constexpr bool alike() {
  if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    if constexpr (std::is_void_v<std::remove_pointer_t<Ours>>) return true;
    else return alike<std::remove_pointer_t<Ours>, std::remove_pointer_t<Theirs>>();
  } else {
    return sizeof(Ours) == sizeof(Theirs) && std::is_pointer_v<Ours> == std::is_pointer_v<Theirs>;
  }
}
template <class... Ours, class Result, class... Theirs> constexpr bool agrees(Function<Ours...>, Result (*)(Theirs...)) {
  return alike<int, Result>() && (alike<Ours, Theirs>() && ...);
}
#define AT(ours, mine, theirs, its) (offsetof(ours, mine) == offsetof(theirs, its) && sizeof(ours::mine) == sizeof(theirs::its))
static_assert(AT(Memory, total, nvmlMemory_t, total) && AT(Memory, used, nvmlMemory_t, used));
static_assert(AT(MemoryInDetail, used, nvmlMemory_v2_t, used) && MemoryInDetail{}.version == nvmlMemory_v2);
static_assert(AT(Process, id, nvmlProcessInfo_v2_t, pid) && AT(Process, memory, nvmlProcessInfo_v2_t, usedGpuMemory));
static_assert(AT(Event, data, nvmlEventData_t, eventData));
static_assert(AT(Field, id, nvmlFieldValue_t, fieldId) && AT(Field, result, nvmlFieldValue_t, nvmlReturn) && AT(Field, value, nvmlFieldValue_t, value));
static_assert(compute_mode == CU_DEVICE_ATTRIBUTE_COMPUTE_MODE && mps_enabled == CU_DEVICE_ATTRIBUTE_MPS_ENABLED);
static_assert(capability_major == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR && capability_minor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
static_assert(corrected_errors == NVML_MEMORY_ERROR_TYPE_CORRECTED && uncorrected_errors == NVML_MEMORY_ERROR_TYPE_UNCORRECTED);
static_assert(since_driver_load == NVML_VOLATILE_ECC && xid_events == nvmlEventTypeXidCriticalError);
static_assert(recovery_action_field == NVML_FI_DEV_GET_GPU_RECOVERY_ACTION);

// The launcher reads these numbers in the probe's output.
static_assert(CU_COMPUTEMODE_PROHIBITED == 2 && CU_COMPUTEMODE_EXCLUSIVE_PROCESS == 3);
static_assert(CUDA_ERROR_NO_DEVICE == 100 && CUDA_ERROR_INVALID_DEVICE == 101 && CUDA_ERROR_JIT_COMPILER_NOT_FOUND == 221);
static_assert(NVML_ERROR_GPU_IS_LOST == 15 && NVML_ERROR_RESET_REQUIRED == 16 && NVML_ERROR_UNKNOWN == 999);
static_assert(NVML_GPU_RECOVERY_ACTION_GPU_RESET == 1 && NVML_GPU_RECOVERY_ACTION_NODE_REBOOT == 2 && NVML_GPU_RECOVERY_ACTION_DRAIN_AND_RESET == 4);
static_assert(nvmlClocksThrottleReasonHwSlowdown == 8 && nvmlClocksEventReasonSwThermalSlowdown == 0x20);
static_assert(nvmlClocksThrottleReasonHwThermalSlowdown == 0x40 && nvmlClocksThrottleReasonHwPowerBrakeSlowdown == 0x80);
END
sed -E 's/(.*) (.*)/static_assert(agrees(\1, \&\2));/' calls >>check.cpp
compile() { g++ -std=c++20 -fsyntax-only -w -I"$1" -I"$nvml" -I"$(cuda_toolkit)/include" check.cpp; }
exits 0 compile "${api%/*}"
mkdir wrong
sed 's/Function<Count\*, std::size_t>/Function<unsigned*, std::size_t>/' "$api" >wrong/nvidia_api.hpp
exits 1 compile wrong
prints 'static assertion failed'

find "$KPACK_DEV_CACHE"/packages/cuda-{compat-impl-595.45.04,nvml-dev-13.2.51} -type f \( -name 'libcuda.so*' -o -name libnvidia-ml.so \) \
  -exec nm -D --defined-only --format=just-symbols {} + >exported
while read -r _ name; do grep -qx "$name" exported || fail "no real library has $name"; done <calls
