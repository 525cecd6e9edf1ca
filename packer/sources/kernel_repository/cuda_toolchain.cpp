// Builds a kernel repository's sources for NVIDIA's GPUs, with nvcc.
#include <algorithm>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "gpu/architecture.hpp"
#include "process/spawn.hpp"
#include "sources/cmake/build_tree.hpp"
#include "sources/kernel_repository/toolchain.hpp"

namespace kpack {
namespace {

constexpr const char* compiler_hint = "name another nvcc with -D CMAKE_CUDA_COMPILER=PATH";

// A kernel that calls the driver gets the driver's library. cuBLAS and the like come with PyTorch,
// which loads them for the whole process.
constexpr const char* cuda_setup = R"(set(CMAKE_CUDA_ARCHITECTURES OFF)
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
include_directories(SYSTEM ${CUDAToolkit_INCLUDE_DIRS} ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_link_libraries(extension PRIVATE CUDA::cudart $<TARGET_NAME_IF_EXISTS:CUDA::cuda_driver>)
)";

std::string find_nvcc(const Options& options) {
  const std::string named = definition_of(options, "CMAKE_CUDA_COMPILER", "CUDACXX");
  Strings candidates{"nvcc", "/usr/local/cuda/bin/nvcc"};
  if (const auto home = Environment::inherited().get("CUDA_HOME"))
    candidates.insert(candidates.begin(), *home + "/bin/nvcc");
  std::string path = first_program(named.empty() ? candidates : Strings{named});
  if (!path.empty()) return path;
  throw Error(
      sformat("the kernel is built with {}, which was not found", named.empty() ? "nvcc" : named),
      "put nvcc on PATH, or name it with -D CMAKE_CUDA_COMPILER=PATH");
}

class CudaToolchain : public Toolchain {
 public:
  CudaToolchain(const Options& options, const Installation& installation) {
    platform = platform_of("sm_90");
    compiler = find_nvcc(options);
    const Strings banner = split(ask("--version"), " ,\n");
    const auto release = std::ranges::find(banner, "release");
    if (std::distance(release, banner.end()) < 2)
      throw Error(sformat("{} does not tell its version as nvcc does", compiler), compiler_hint);
    version = *std::next(release);
    const std::string wanted = installation.fact("cuda");
    if (split(wanted, ".").front() != split(version, ".").front()) {
      throw Error(sformat("PyTorch {} is for CUDA {}, and {} is of CUDA {}",
                          installation.torch_version(), wanted, compiler, version),
                  sformat("{}, or another PyTorch with --python PATH", compiler_hint));
    }
    known_ = lines_of(ask("--list-gpu-code"));
    device_suffixes = {".cu"};
    flags = {"-DCUDA_KERNEL", "-DUSE_CUDA=1"};
    torch_libraries = {"torch_cuda", "c10_cuda"};
    for (const auto& path :
         paths_matching(parent_of(installation.torch_folder()), "nvidia/*/lib/libcudart.so.*"))
      runtime_folders.push_back(parent_of(path));
    setup = sformat("set(CMAKE_CUDA_COMPILER {})\n{}", cmake_quote(compiler), cuda_setup);
  }

  [[nodiscard]] Strings targets_named(const std::string& typed) const override {
    const std::string number = replace_all(split(typed, "+").front(), ".", "");
    if (!contains(typed, "+")) return {"sm_" + number};
    return {"sm_" + number, "compute_" + number};
  }

  // Code for X.0 runs on every X.Y, but a kernel may use what only a later Y has.
  [[nodiscard]] Strings usual_targets() const override {
    Strings targets = words("sm_70 sm_75 sm_80 sm_86 sm_87 sm_89 sm_90 sm_100 sm_110 sm_120");
    std::erase_if(targets, [&](const auto& target) { return !can_build(target); });
    if (!targets.empty()) targets.push_back(replace_all(targets.back(), "sm_", "compute_"));
    return targets;
  }

  [[nodiscard]] bool can_build(const std::string& target) const override {
    return contains(known_, "sm_" + split(target, "_af").at(1));
  }

  [[nodiscard]] std::string compile(const Unit& unit, const std::string& name) const override {
    if (!unit.is_for_device) return Toolchain::compile(unit, name);
    // Kernels count on these, which kernel-builder and PyTorch's own CMake files set.
    Unit whole = unit;
    whole.flags.insert(whole.flags.begin(),
                       {"--expt-relaxed-constexpr", "--expt-extended-lambda", "-DENABLE_FP8"});
    // kernel-builder drops this flag too, for a compiler that does not know it.
    if (is_older_version(version, "12.8")) {
      std::erase_if(whole.flags, [](const auto& flag) {
        return contains(flag, "-static-global-template-stub");
      });
    }
    for (const auto& target : unit.targets) {
      whole.flags.push_back(
          sformat("-gencode=arch=compute_{},code={}", split(target, "_").back(), target));
    }
    return Toolchain::compile(whole, name);
  }

 private:
  [[nodiscard]] std::string ask(const char* flag) const {
    const auto [ending, output] =
        run_captured({{compiler, flag}, Environment::inherited(), "/"}, 0);
    if (ending.exited_with(0)) return output;
    throw Error(sformat("{} {} {}\n{}", compiler, flag, ending.describe(), trim(output)),
                compiler_hint);
  }

  Strings known_;  // The architectures that the compiler can build for.
};

}  // namespace

std::unique_ptr<Toolchain> cuda_toolchain(const Options& options,
                                          const Installation& installation) {
  return std::make_unique<CudaToolchain>(options, installation);
}

}  // namespace kpack
