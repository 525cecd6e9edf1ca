// Loads a kernel from a loose file.
#include "common/kernel_file.hpp"
#include "cuda/driver.hpp"
#include "gpu/fixture.hpp"

namespace sample {
namespace {

TEST(FatbinFile, IsInTheKernelFolder) {
  EXPECT_EQ(read_kernel_file("scale.fatbin").substr(0, 4), "\x50\xED\x55\xBA");
}

using Fatbin = OnDevice;

TEST_F(Fatbin, ScaleMatchesTheCpu) {
  const Floats x = whole_numbers(1000, 4);
  EXPECT_EQ(run_scale(read_kernel_file("scale.fatbin"), 5, x), saxpy(5, x, Floats(x.size())));
}

}  // namespace
}  // namespace sample
