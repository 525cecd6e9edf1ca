#include "gpu/kernels.hpp"

#include "gpu/fixture.hpp"

namespace sample {
namespace {

using Kernels = OnDevice;

// The sizes are no multiples of a block, so that the edges are tested.
TEST_F(Kernels, SaxpyMatchesTheCpu) {
  constexpr unsigned count = 100'003;
  const Floats x = whole_numbers(count, 1);
  const Floats y = whole_numbers(count, 2);
  const DeviceArray device_x(x);
  const DeviceArray device_y(y);
  launch_saxpy(3, device_x.data(), device_y.data(), count);
  EXPECT_EQ(device_y.download(), saxpy(3, x, y));
}

TEST_F(Kernels, TransposeMatchesTheCpu) {
  constexpr unsigned rows = 123;
  constexpr unsigned columns = 457;
  const Floats matrix = whole_numbers(std::size_t{rows} * columns, 3);
  const DeviceArray input(matrix);
  const DeviceArray output(Floats(matrix.size(), -1));
  launch_transpose(input.data(), output.data(), rows, columns);
  EXPECT_EQ(output.download(), transpose(matrix, rows, columns));
}

}  // namespace
}  // namespace sample
