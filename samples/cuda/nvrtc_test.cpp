// Compiles a kernel as it runs. NVRTC opens its builtins for that, and needs no GPU.
#include <nvrtc.h>

#include "cuda/driver.hpp"
#include "gpu/fixture.hpp"

namespace sample {
namespace {

constexpr const char* source = R"(
  extern "C" __global__ void scale(float factor, float* values, unsigned count) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) values[i] = fmaf(values[i], factor, 0);
  })";

void check(nvrtcResult result) {
  if (result != NVRTC_SUCCESS) throw std::runtime_error(nvrtcGetErrorString(result));
}

std::string compile_to_ptx() {
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source, "scale.cu", 0, nullptr, nullptr));
  const char* option = "--gpu-architecture=compute_75";
  check(nvrtcCompileProgram(program, 1, &option));
  std::size_t size = 0;
  check(nvrtcGetPTXSize(program, &size));
  std::string ptx(size, '\0');
  check(nvrtcGetPTX(program, ptx.data()));
  check(nvrtcDestroyProgram(&program));
  return ptx;
}

TEST(NvrtcCompiler, MakesPtx) {
  const std::string ptx = compile_to_ptx();
  EXPECT_NE(ptx.find(".entry scale"), std::string::npos) << ptx;
  EXPECT_NE(ptx.find("fma.rn.f32"), std::string::npos) << ptx;
}

using Nvrtc = OnDevice;

TEST_F(Nvrtc, ScaleMatchesTheCpu) {
  const Floats x = whole_numbers(1000, 7);
  EXPECT_EQ(run_scale(compile_to_ptx(), 3, x), saxpy(3, x, Floats(x.size())));
}

}  // namespace
}  // namespace sample
