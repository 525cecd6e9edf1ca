// Needs no GPU toolkit. It checks the references against which the GPU samples are judged.
#include "common/reference.hpp"

#include <gtest/gtest.h>

#include <fstream>

namespace sample {
namespace {

Floats read_numbers(std::istream& file, std::size_t count) {
  Floats numbers(count);
  for (float& number : numbers) file >> number;
  return numbers;
}

TEST(Saxpy, ScalesAndAdds) {
  EXPECT_EQ(saxpy(2, {1, 2, 3}, {10, 20, 30}), (Floats{12, 24, 36}));
}

TEST(Transpose, SwapsRowsAndColumns) {
  EXPECT_EQ(transpose({1, 2, 3, 4, 5, 6}, 2, 3), (Floats{1, 4, 2, 5, 3, 6}));
}

// A suite starts in its own folder, with its data beside it.
TEST(Multiply, MatchesTheWorkedExample) {
  std::ifstream file("data/product.txt");
  std::size_t rows = 0;
  std::size_t inner = 0;
  std::size_t columns = 0;
  ASSERT_TRUE(file >> rows >> inner >> columns);
  const Floats left = read_numbers(file, rows * inner);
  const Floats right = read_numbers(file, inner * columns);
  EXPECT_EQ(multiply(left, right, rows, inner, columns), read_numbers(file, rows * columns));
}

class Square : public testing::TestWithParam<std::size_t> {};

TEST_P(Square, TransposeReversesAProduct) {
  const std::size_t n = GetParam();
  const Floats a = whole_numbers(n * n, 1);
  const Floats b = whole_numbers(n * n, 2);
  EXPECT_EQ(transpose(multiply(a, b, n, n, n), n, n),
            multiply(transpose(b, n, n), transpose(a, n, n), n, n, n));
}

INSTANTIATE_TEST_SUITE_P(Sizes, Square, testing::Values(1, 7, 32));

}  // namespace
}  // namespace sample
