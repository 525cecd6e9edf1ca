#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <array>
#include <stdexcept>
#include <string>

#include "gpu/device.hpp"

namespace sample {

// Linked to libcuda, a program could not even start, and so skip, where there is no driver.
template <typename Function, typename... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* function = driver != nullptr ? dlsym(driver, name) : nullptr;
  if (function == nullptr) throw std::runtime_error(std::string("the driver lacks ") + name);
  const CUresult result = reinterpret_cast<Function*>(function)(arguments...);
  if (result != CUDA_SUCCESS) throw std::runtime_error(name + (" gave " + std::to_string(result)));
}

// Loads a fatbin or PTX, and gives what its kernel scale(factor, values, count) makes of the
// values.
inline Floats run_scale(const std::string& image, float factor, const Floats& input) {
  const DeviceArray values(input);  // This also makes the runtime's context current.
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  call_driver<decltype(cuModuleLoadData)>("cuModuleLoadData", &module, image.c_str());
  call_driver<decltype(cuModuleGetFunction)>("cuModuleGetFunction", &kernel, module, "scale");
  float* data = values.data();
  auto count = static_cast<unsigned>(input.size());
  std::array<void*, 3> arguments{&factor, &data, &count};
  call_driver<decltype(cuLaunchKernel)>("cuLaunchKernel", kernel, (count + 255) / 256, 1U, 1U, 256U,
                                        1U, 1U, 0U, nullptr, arguments.data(), nullptr);
  return values.download();
}

}  // namespace sample
