// Both nvcc and hipcc compile this file.
#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

#include "gpu/kernels.hpp"

namespace sample {
namespace {

constexpr unsigned block_size = 256;
constexpr unsigned tile_size = 16;

unsigned blocks_for(unsigned count, unsigned size) {
  return (count + size - 1) / size;
}

__global__ void saxpy(float a, const float* x, float* y, unsigned count) {
  const unsigned i = blockIdx.x * block_size + threadIdx.x;
  if (i < count) y[i] += a * x[i];
}

// Through a tile in shared memory, so that both reads and writes are coalesced.
__global__ void transpose(const float* matrix, float* result, unsigned rows, unsigned columns) {
  __shared__ float tile[tile_size][tile_size + 1];  // NOLINT(modernize-avoid-c-arrays)
  const unsigned top = blockIdx.y * tile_size;
  const unsigned left = blockIdx.x * tile_size;
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  if (top + y < rows && left + x < columns) tile[y][x] = matrix[(top + y) * columns + left + x];
  __syncthreads();
  if (left + y < columns && top + x < rows) result[(left + y) * rows + top + x] = tile[x][y];
}

}  // namespace

void launch_saxpy(float a, const float* x, float* y, unsigned count) {
  saxpy<<<blocks_for(count, block_size), block_size>>>(a, x, y, count);
}

void launch_transpose(const float* matrix, float* result, unsigned rows, unsigned columns) {
  const dim3 grid(blocks_for(columns, tile_size), blocks_for(rows, tile_size));
  transpose<<<grid, dim3(tile_size, tile_size)>>>(matrix, result, rows, columns);
}

}  // namespace sample
