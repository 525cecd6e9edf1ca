// transpose cpu|gpu ROWS COLUMNS reads a matrix of floats, and writes its transpose.
#include <cstdio>
#include <string>

#include "gpu/device.hpp"
#include "gpu/kernels.hpp"

namespace {

constexpr int skipped = 77;

sample::Floats on_gpu(const sample::Floats& matrix, unsigned rows, unsigned columns) {
  const sample::DeviceArray input(matrix);
  const sample::DeviceArray result(sample::Floats(matrix.size(), 0));
  sample::launch_transpose(input.data(), result.data(), rows, columns);
  return result.download();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const bool uses_gpu = std::string(argv[1]) == "gpu";
  if (const std::string reason = uses_gpu ? sample::missing_device() : ""; !reason.empty()) {
    std::fputs(reason.c_str(), stderr);
    return skipped;
  }
  const auto rows = static_cast<unsigned>(std::stoul(argv[2]));
  const auto columns = static_cast<unsigned>(std::stoul(argv[3]));
  sample::Floats matrix(std::size_t{rows} * columns);
  if (std::fread(matrix.data(), sizeof(float), matrix.size(), stdin) != matrix.size()) return 1;
  matrix = uses_gpu ? on_gpu(matrix, rows, columns) : sample::transpose(matrix, rows, columns);
  return std::fwrite(matrix.data(), sizeof(float), matrix.size(), stdout) == matrix.size() ? 0 : 1;
}
