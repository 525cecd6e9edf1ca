// What the samples' kernels compute, done plainly on the CPU. Matrices are row-major.
#pragma once

#include <cstddef>
#include <vector>

namespace sample {

using Floats = std::vector<float>;

// Small whole numbers, whose sums and products are exact in any order and on any device.
Floats whole_numbers(std::size_t count, unsigned seed);

Floats saxpy(float a, const Floats& x, const Floats& y);
Floats transpose(const Floats& matrix, std::size_t rows, std::size_t columns);
// (rows x inner) times (inner x columns).
Floats multiply(const Floats& left, const Floats& right, std::size_t rows, std::size_t inner,
                std::size_t columns);

}  // namespace sample
