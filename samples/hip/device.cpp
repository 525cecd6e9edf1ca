#include "gpu/device.hpp"

#include <hip/hip_runtime_api.h>

#include <stdexcept>

namespace sample {
namespace {

void check(hipError_t status) {
  if (status != hipSuccess) throw std::runtime_error(hipGetErrorString(status));
}

}  // namespace

std::string missing_device() {
  int count = 0;
  const hipError_t status = hipGetDeviceCount(&count);
  if (status == hipSuccess && count > 0) return {};
  return std::string("no HIP device can be used (") + hipGetErrorName(status) + ")";
}

DeviceArray::DeviceArray(const Floats& values) : count_(values.size()) {
  void* memory = nullptr;
  check(hipMalloc(&memory, count_ * sizeof(float)));
  memory_.reset(static_cast<float*>(memory));
  check(hipMemcpy(memory, values.data(), count_ * sizeof(float), hipMemcpyHostToDevice));
}

Floats DeviceArray::download() const {
  check(hipGetLastError());
  Floats values(count_);
  check(hipMemcpy(values.data(), data(), count_ * sizeof(float), hipMemcpyDeviceToHost));
  return values;
}

void DeviceArray::Free::operator()(float* memory) const {
  static_cast<void>(hipFree(memory));
}

}  // namespace sample
