// Builds a kernel from its source with whichever OpenCL driver the host has, and runs it.
#include <CL/cl.h>
#include <gtest/gtest.h>

#include <array>

#include "common/kernel_file.hpp"
#include "common/reference.hpp"

namespace sample {
namespace {

void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(status));
}

// For the calls that give their status through their last argument.
template <typename Function, typename... Arguments>
auto create(Function function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  auto* object = function(arguments..., &status);
  check(status);
  return object;
}

cl_device_id first_device() {
  std::array<cl_platform_id, 8> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  cl_device_id device = nullptr;
  for (cl_platform_id platform : platforms) {
    if (platform != nullptr && device == nullptr)
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  }
  return device;
}

TEST(OpenCl, SaxpyMatchesTheCpu) {
  cl_device_id device = first_device();
  if (device == nullptr) GTEST_SKIP() << "no OpenCL device was found";
  cl_context context = create(clCreateContext, nullptr, 1U, &device, nullptr, nullptr);
  const std::string source = read_kernel_file("saxpy.cl");
  const char* text = source.c_str();
  cl_program program = create(clCreateProgramWithSource, context, 1U, &text, nullptr);
  check(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
  cl_kernel kernel = create(clCreateKernel, program, "saxpy");

  const std::size_t count = 10'007;
  const std::size_t bytes = count * sizeof(float);
  const float a = 3;
  Floats x = whole_numbers(count, 9);
  Floats y = whole_numbers(count, 10);
  const Floats expected = saxpy(a, x, y);
  const cl_mem_flags copied = CL_MEM_COPY_HOST_PTR;
  const std::array buffers{create(clCreateBuffer, context, copied, bytes, x.data()),
                           create(clCreateBuffer, context, copied, bytes, y.data())};
  check(clSetKernelArg(kernel, 0, sizeof a, &a));
  for (cl_uint i = 0; i < buffers.size(); ++i)
    check(clSetKernelArg(kernel, i + 1, sizeof(cl_mem), &buffers.at(i)));
  cl_command_queue queue =
      create(clCreateCommandQueue, context, device, cl_command_queue_properties{});
  check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &count, nullptr, 0, nullptr, nullptr));
  check(clEnqueueReadBuffer(queue, buffers[1], CL_TRUE, 0, bytes, y.data(), 0, nullptr, nullptr));
  EXPECT_EQ(y, expected);
}

}  // namespace
}  // namespace sample
