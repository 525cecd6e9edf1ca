// Loads a kernel from a loose file, as `kpack bundle --kernels` provides it.
#include <cuda.h>
#include <dlfcn.h>

#include <array>
#include <cstdint>
#include <fstream>
#include <stdexcept>

#include "gpu/fixture.hpp"

namespace sample {
namespace {

// In place, the kernels lie where the build put them.
std::string fatbin_path() {
  const char* folder = std::getenv("KPACK_KERNEL_DIR");
  return std::string(folder != nullptr ? folder : "../../kernels") + "/scale.fatbin";
}

// Linked to libcuda, the program could not even start, and so skip, where there is no driver.
template <typename Function>
Function* driver_function(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* function = driver != nullptr ? dlsym(driver, name) : nullptr;
  if (function == nullptr) throw std::runtime_error(std::string("the driver lacks ") + name);
  return reinterpret_cast<Function*>(function);
}

TEST(FatbinFile, IsInTheKernelFolder) {
  std::uint32_t magic = 0;
  std::ifstream(fatbin_path(), std::ios::binary)
      .read(reinterpret_cast<char*>(&magic), sizeof magic);
  EXPECT_EQ(magic, 0xBA55ED50U) << fatbin_path();
}

using Fatbin = OnDevice;

TEST_F(Fatbin, ScaleMatchesTheCpu) {
  unsigned count = 1000;
  float factor = 5;
  const Floats x = whole_numbers(count, 4);
  const DeviceArray values(x);  // This also makes the runtime's context current.

  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  ASSERT_EQ(driver_function<decltype(cuModuleLoad)>("cuModuleLoad")(&module, fatbin_path().c_str()),
            CUDA_SUCCESS);
  ASSERT_EQ(driver_function<decltype(cuModuleGetFunction)>("cuModuleGetFunction")(&kernel, module,
                                                                                  "scale"),
            CUDA_SUCCESS);
  float* data = values.data();
  std::array<void*, 3> arguments{&factor, &data, &count};
  ASSERT_EQ(
      driver_function<decltype(cuLaunchKernel)>("cuLaunchKernel")(
          kernel, (count + 255) / 256, 1, 1, 256, 1, 1, 0, nullptr, arguments.data(), nullptr),
      CUDA_SUCCESS);
  EXPECT_EQ(values.download(), saxpy(factor, x, Floats(count)));
}

}  // namespace
}  // namespace sample
