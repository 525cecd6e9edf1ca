#include <fstream>

#include "sum.hpp"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  std::ifstream numbers(argv[1]);
  std::ofstream(argv[2]) << sum_of(numbers) << '\n';
  return numbers.eof() ? 0 : 1;
}
