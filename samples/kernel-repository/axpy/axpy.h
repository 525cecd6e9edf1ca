// The kernel's interface has no type of PyTorch's, so the GPU compiler reads none of its headers.
#pragma once

// Adds factor * x to y on the GPU, and waits. Returns an error's description, or null.
const char* axpy_on_gpu(float factor, const float* x, float* y, int size);
