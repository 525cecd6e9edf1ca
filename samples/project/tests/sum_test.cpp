#include "sum.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

TEST(Sum, AddsTheInput) {
  std::ifstream numbers(DATA_DIR "/numbers.txt");
  EXPECT_EQ(sum_of(numbers), 42);
}

TEST(Sum, OfNothingIsZero) {
  std::istringstream nothing;
  EXPECT_EQ(sum_of(nothing), 0);
}
