#include "common/reference.hpp"

#include <random>

namespace sample {

Floats whole_numbers(std::size_t count, unsigned seed) {
  std::minstd_rand random(seed);
  Floats numbers(count);
  for (float& number : numbers) number = static_cast<float>(random() % 17) - 8;
  return numbers;
}

Floats saxpy(float a, const Floats& x, const Floats& y) {
  Floats result(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) result[i] = a * x[i] + y[i];
  return result;
}

Floats transpose(const Floats& matrix, std::size_t rows, std::size_t columns) {
  Floats result(matrix.size());
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    result[i % columns * rows + i / columns] = matrix[i];
  }
  return result;
}

Floats multiply(const Floats& left, const Floats& right, std::size_t rows, std::size_t inner,
                std::size_t columns) {
  Floats result(rows * columns);
  for (std::size_t i = 0; i < result.size(); ++i) {
    for (std::size_t k = 0; k < inner; ++k) {
      result[i] += left[i / columns * inner + k] * right[k * columns + i % columns];
    }
  }
  return result;
}

}  // namespace sample
