#include <cuda_runtime.h>

#include "axpy.h"

__global__ void axpy_kernel(float factor, const float* x, float* y, int size) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < size) y[i] += factor * x[i];
}

const char* axpy_on_gpu(float factor, const float* x, float* y, int size) {
  constexpr int block = 256;
  axpy_kernel<<<size / block + 1, block>>>(factor, x, y, size);
  cudaError_t status = cudaGetLastError();
  if (status == cudaSuccess) status = cudaDeviceSynchronize();
  return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}
