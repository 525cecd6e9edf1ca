// libcudnn is only a dispatcher. It opens each of its parts when that is first called.
#include <cudnn.h>
#include <dlfcn.h>

#include "gpu/fixture.hpp"

namespace sample {
namespace {

TEST(CudnnLibrary, OpensItsParts) {
  EXPECT_EQ(cudnnGetVersion(), CUDNN_VERSION);
  EXPECT_EQ(cudnnGraphVersionCheck(), CUDNN_STATUS_SUCCESS);
  EXPECT_EQ(cudnnOpsVersionCheck(), CUDNN_STATUS_SUCCESS);
  EXPECT_EQ(cudnnCnnVersionCheck(), CUDNN_STATUS_SUCCESS);
  EXPECT_EQ(cudnnAdvVersionCheck(), CUDNN_STATUS_SUCCESS);
}

// It opens these only once it has a device, so they are asked for here by the names that it uses.
TEST(CudnnLibrary, CanOpenWhatADeviceNeeds) {
  const std::string cudnn = ".so." + std::to_string(CUDNN_MAJOR);
  const std::string cuda = ".so." + std::to_string(cudnnGetCudartVersion() / 1000);
  for (const auto& name :
       {"libcudnn_engines_precompiled" + cudnn, "libcudnn_engines_runtime_compiled" + cudnn,
        "libcudnn_heuristic" + cudnn, "libcublasLt" + cuda, "libnvrtc" + cuda}) {
    EXPECT_NE(dlopen(name.c_str(), RTLD_NOW), nullptr) << dlerror();
  }
}

using Cudnn = OnDevice;

TEST_F(Cudnn, ScalingMatchesTheCpu) {
  constexpr int width = 1001;
  const Floats x = whole_numbers(width, 8);
  const DeviceArray values(x);
  cudnnHandle_t handle = nullptr;
  cudnnTensorDescriptor_t shape = nullptr;
  ASSERT_EQ(cudnnCreate(&handle), CUDNN_STATUS_SUCCESS);
  ASSERT_EQ(cudnnCreateTensorDescriptor(&shape), CUDNN_STATUS_SUCCESS);
  ASSERT_EQ(cudnnSetTensor4dDescriptor(shape, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, 1, width),
            CUDNN_STATUS_SUCCESS);
  const float factor = 3;
  EXPECT_EQ(cudnnScaleTensor(handle, shape, values.data(), &factor), CUDNN_STATUS_SUCCESS);
  EXPECT_EQ(values.download(), saxpy(factor, x, Floats(width)));
  cudnnDestroyTensorDescriptor(shape);
  cudnnDestroy(handle);
}

}  // namespace
}  // namespace sample
