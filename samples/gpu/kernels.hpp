#pragma once

namespace sample {

// The pointers are to device memory.
void launch_saxpy(float a, const float* x, float* y, unsigned count);
void launch_transpose(const float* matrix, float* result, unsigned rows, unsigned columns);

}  // namespace sample
