#include "gpu/device.hpp"

#include <cuda_runtime_api.h>

#include <stdexcept>

namespace sample {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

}  // namespace

std::string missing_device() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    return "no CUDA driver is installed";
  }
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) return cudaGetErrorString(status);
  return count == 0 ? "no CUDA device is visible" : "";
}

DeviceArray::DeviceArray(const Floats& values) : count_(values.size()) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, count_ * sizeof(float)));
  memory_.reset(static_cast<float*>(memory));
  check(cudaMemcpy(memory, values.data(), count_ * sizeof(float), cudaMemcpyHostToDevice));
}

Floats DeviceArray::download() const {
  check(cudaGetLastError());
  Floats values(count_);
  check(cudaMemcpy(values.data(), data(), count_ * sizeof(float), cudaMemcpyDeviceToHost));
  return values;
}

void DeviceArray::Free::operator()(float* memory) const {
  cudaFree(memory);
}

}  // namespace sample
