#include <ATen/core/Tensor.h>
#include <torch/library.h>

#include "axpy.h"
#include "registration.h"

namespace {

at::Tensor axpy(double factor, const at::Tensor& x, const at::Tensor& y) {
  TORCH_CHECK(x.sizes() == y.sizes() && x.device() == y.device(), "x and y must be alike");
  if (!x.is_cuda()) return y.add(x, factor);
  const at::Tensor input = x.contiguous();
  at::Tensor result = y.clone(at::MemoryFormat::Contiguous);
  const char* error = axpy_on_gpu(static_cast<float>(factor), input.data_ptr<float>(),
                                  result.data_ptr<float>(), static_cast<int>(result.numel()));
  TORCH_CHECK(error == nullptr, error);
  return result;
}

}  // namespace

TORCH_LIBRARY_EXPAND(TORCH_EXTENSION_NAME, library) {
  library.def("axpy(float factor, Tensor x, Tensor y) -> Tensor", axpy);
}

REGISTER_EXTENSION(TORCH_EXTENSION_NAME)
