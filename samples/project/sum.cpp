#include "sum.hpp"

long sum_of(std::istream& numbers) {
  long sum = 0;
  for (long number = 0; numbers >> number;) sum += number;
  return sum;
}
