#include "gpu/known_libraries.hpp"

#include <array>
#include <utility>

#include "base/text.hpp"
#include "gpu/architecture.hpp"

namespace kpack {
namespace {

bool is_named_by(std::string_view patterns, const std::string& name) {
  return matches_any(words(patterns), name.substr(0, name.find(".so")));
}

}  // namespace

const ToolkitLibrary* toolkit_library(const std::string& name) {
  using platform::amd;
  using platform::nvidia;
  static const std::vector<ToolkitLibrary> libraries{
      {"cudart", nvidia, "libcudart"},
      {"cublas", nvidia, "libcublas libcublasLt libnvblas"},
      {"cudnn", nvidia, "libcudnn libcudnn_*"},
      {"cudss", nvidia, "libcudss"},
      {"cufft", nvidia, "libcufft libcufftw"},
      {"cufile", nvidia, "libcufile libcufile_rdma"},
      {"cupti", nvidia, "libcupti libnvperf_host libnvperf_target", false},
      {"curand", nvidia, "libcurand"},
      {"cusolver", nvidia, "libcusolver libcusolverMg"},
      {"cusparse", nvidia, "libcusparse"},
      {"cusparselt", nvidia, "libcusparseLt"},
      {"cutensor", nvidia, "libcutensor libcutensorMg"},
      {"nccl", nvidia, "libnccl"},
      {"npp", nvidia, "libnppc libnppi* libnpps"},
      {"nvjitlink", nvidia, "libnvJitLink", false},
      {"nvjpeg", nvidia, "libnvjpeg"},
      {"nvrtc", nvidia, "libnvrtc libnvrtc.alt libnvrtc-builtins*", false},
      {"nvshmem", nvidia, "libnvshmem_host"},
      {"nvtx", nvidia, "libnvToolsExt libnvtx3interop", false},
      {"nvvm", nvidia, "libnvvm", false},
      {"tensorrt", nvidia, "libnvinfer libnvinfer_* libnvonnxparser"},
      {"hip", amd, "libamdhip64"},
      {"comgr", amd, "libamd_comgr", false},
      {"hipblas", amd, "libhipblas"},
      {"hipblaslt", amd, "libhipblaslt"},
      {"hipfft", amd, "libhipfft"},
      {"hiprand", amd, "libhiprand"},
      {"hiprtc", amd, "libhiprtc libhiprtc-builtins", false},
      {"hipsolver", amd, "libhipsolver"},
      {"hipsparse", amd, "libhipsparse"},
      {"hipsparselt", amd, "libhipsparselt"},
      {"hsa", amd, "libhsa-runtime64"},
      {"hsakmt", amd, "libhsakmt"},
      {"aqlprofile", amd, "libhsa-amd-aqlprofile64"},
      {"miopen", amd, "libMIOpen libMIOpenCK*"},
      {"rccl", amd, "librccl"},
      {"rocblas", amd, "librocblas"},
      {"rocfft", amd, "librocfft librocfft-device-*"},
      {"rocprofiler-register", amd, "librocprofiler-register", false},
      {"rocrand", amd, "librocrand"},
      {"rocsolver", amd, "librocsolver"},
      {"rocsparse", amd, "librocsparse"},
      {"roctx", amd, "libroctx64", false},
  };
  for (const ToolkitLibrary& library : libraries) {
    if (is_named_by(library.patterns, name)) return &library;
  }
  return nullptr;
}

std::string_view site_family(const std::string& name) {
  using Row = std::pair<std::string_view, std::string_view>;
  constexpr std::array families{
      Row{"MPI", "libmpi libmpi_* libmpich libmpichcxx libmpichfort libmpicxx libmpifort"},
      Row{"PMIx", "libpmix libpmi libpmi2"},
      Row{"UCX", "libucp libucs libuct libucm"},
      Row{"libfabric", "libfabric"},
      Row{"libibverbs", "libibverbs librdmacm libmlx5 libefa"},  // They share a private ABI.
      Row{"OpenCL", "libOpenCL"},
  };
  for (const auto& [family, patterns] : families) {
    if (is_named_by(patterns, name)) return family;
  }
  return {};
}

}  // namespace kpack
