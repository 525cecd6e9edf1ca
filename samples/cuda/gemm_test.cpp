#include <cublas_v2.h>

#include "gpu/fixture.hpp"

namespace sample {
namespace {

TEST(CublasLibrary, IsTheVersionThatWasBuiltAgainst) {
  int major = 0;
  ASSERT_EQ(cublasGetProperty(MAJOR_VERSION, &major), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(major, CUBLAS_VER_MAJOR);
}

using Gemm = OnDevice;

TEST_F(Gemm, MatchesTheCpu) {
  constexpr int rows = 65;
  constexpr int inner = 33;
  constexpr int columns = 47;
  const Floats left = whole_numbers(std::size_t{rows} * inner, 5);
  const Floats right = whole_numbers(std::size_t{inner} * columns, 6);
  const DeviceArray a(left);
  const DeviceArray b(right);
  const DeviceArray product(Floats(std::size_t{rows} * columns, -1));

  cublasHandle_t handle = nullptr;
  ASSERT_EQ(cublasCreate(&handle), CUBLAS_STATUS_SUCCESS);
  const float one = 1;
  const float zero = 0;
  // cuBLAS is column-major, so the operands swap places.
  EXPECT_EQ(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, columns, rows, inner, &one, b.data(),
                        columns, a.data(), inner, &zero, product.data(), columns),
            CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(product.download(), multiply(left, right, rows, inner, columns));
  cublasDestroy(handle);
}

}  // namespace
}  // namespace sample
