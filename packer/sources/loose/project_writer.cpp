#include "sources/loose/project_writer.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/cmake_regex.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "gpu/architecture.hpp"
#include "sources/cmake/cmake_text.hpp"

namespace kpack {
namespace {

struct Library {
  const char* header;  // A regular expression.
  const char* package;
  const char* target;
  const char* with_main = nullptr;
};

constexpr const char* toolkit = "CUDAToolkit";
constexpr std::array libraries{
    Library{"gtest/gtest\\.h", "GTest", "GTest::gtest", "GTest::gtest_main"},
    Library{"gmock/gmock\\.h", "GTest", "GTest::gmock", "GTest::gmock_main"},
    Library{"catch2/catch_[a-z_]*\\.hpp", "Catch2", "Catch2::Catch2", "Catch2::Catch2WithMain"},
    Library{"cuda_runtime(_api)?\\.h", toolkit, "CUDA::cudart"},
    Library{"cuda\\.h", toolkit, "CUDA::cuda_driver"},
    Library{"cublas(_v2)?\\.h", toolkit, "CUDA::cublas"},
    Library{"cublasLt\\.h", toolkit, "CUDA::cublasLt"},
    Library{"cufft\\.h", toolkit, "CUDA::cufft"},
    Library{"curand\\.h", toolkit, "CUDA::curand"},
    Library{"cusolverDn\\.h", toolkit, "CUDA::cusolver"},
    Library{"cusparse\\.h", toolkit, "CUDA::cusparse"},
    Library{"nvrtc\\.h", toolkit, "CUDA::nvrtc"},
    Library{"cudnn\\.h", toolkit, "CUDA::cudart cudnn"},
    Library{"nccl\\.h", toolkit, "CUDA::cudart nccl"},
    Library{"rocblas\\.h", nullptr, "rocblas"},
    Library{"hipblas\\.h", nullptr, "hipblas"},
    Library{"hiprand\\.h", nullptr, "hiprand"},
    Library{"CL/(open)?cl[a-z0-9]*\\.h(pp)?", "OpenCL", "OpenCL::OpenCL"},
    Library{"mpi\\.h", "MPI", "MPI::MPI_CXX"},
};

// CMake's own HIP language does not find every ROCm, Debian's for one.
constexpr const char* hip_functions = R"(set(rocm HINTS ENV ROCM_PATH /opt/rocm)
find_program(HIPCC hipcc ${rocm} PATH_SUFFIXES bin REQUIRED)
find_library(HIP_RUNTIME amdhip64 ${rocm} PATH_SUFFIXES lib REQUIRED)
get_filename_component(rocm_libraries "${HIP_RUNTIME}" DIRECTORY)
link_directories("${rocm_libraries}")

# hip_compile(OUTPUT SOURCE FLAG...)
function(hip_compile output source)
  get_filename_component(name "${output}" NAME)
  set(depfile "${PROJECT_BINARY_DIR}/${name}.d")
  add_custom_command(OUTPUT "${output}" DEPENDS "${source}" DEPFILE "${depfile}" VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E env HIP_PLATFORM=amd "${HIPCC}" -std=c++17 -O2 -fPIC ${ARGN}
            -MD -MF "${depfile}" -x hip "${source}" -o "${output}")
  set_property(SOURCE "${output}" PROPERTY GENERATED ON)
endfunction()
)";

bool includes(const std::string& text, const std::string& header) {
  return matches_cmake_regex(sformat("#[ \t]*include[ \t]*[<\"]([a-z]*/)?{}[>\"]", header), text);
}

// With the headers beside it that it includes.
std::string text_of(const std::string& source) {
  std::string text = replace_all(read_file(source), "\uFEFF", "");
  const std::string own = text;
  for (const auto& header : paths_matching(parent_of(source), "*.*h*")) {
    if (is_file(header) && contains(own, name_of(header) + "\"")) text += "\n" + read_file(header);
  }
  return text;
}

Strings architectures_for(const Strings& all, const char* platform) {
  Strings names;
  std::ranges::copy_if(all, std::back_inserter(names),
                       [&](const auto& name) { return platform_of(name) == platform; });
  return names;
}

std::string quote_all(const Strings& texts, const std::string& prefix = {}) {
  std::string line;
  for (const auto& text : texts) line += " " + cmake_quote(prefix + text);
  return line;
}

class Writer {
 public:
  explicit Writer(const Project& project) : project_(project) {}

  std::string write() && {
    for (const Kernel& kernel : project_.kernels) add_kernel(kernel);
    for (const TestSources& test : project_.tests) add_test(test);
    std::string head =
        "cmake_minimum_required(VERSION 3.25)\nproject(kpack_tests LANGUAGES C CXX)\n\n"
        "set(CMAKE_CXX_STANDARD 17 CACHE STRING \"\")\nset(CMAKE_CUDA_STANDARD 17 CACHE STRING "
        "\"\")\n"
        "file(MAKE_DIRECTORY \"${PROJECT_BINARY_DIR}/kernels\")\nfind_package(Threads REQUIRED)\n";
    if (uses_cuda_)
      head += "set(CMAKE_CUDA_ARCHITECTURES all-major CACHE STRING \"\")\nenable_language(CUDA)\n";
    for (const auto& package : packages_) head += sformat("find_package({} REQUIRED)\n", package);
    if (packages_.contains(toolkit)) head += "link_directories(\"${CUDAToolkit_LIBRARY_DIR}\")\n";
    return head + (uses_hip_ ? hip_functions : "") + body_;
  }

 private:
  struct Target {
    std::string name;
    std::string backend;
    Strings architectures;
    Strings folders;  // To include from.
  };

  [[nodiscard]] static std::string hip_flags(const Target& target) {
    Strings names = architectures_for(target.architectures, platform::amd);
    if (names.empty())
      names = {"gfx906", "gfx908", "gfx90a", "gfx1030"};  // Every ROCm since 5.2 has these.
    return quote_all(names, "--offload-arch=") + quote_all(target.folders, "-I");
  }

  // Says whether any has a main().
  bool add_sources(const Target& target, const Strings& sources, std::set<const Library*>& needed) {
    bool any_main = false;
    for (const auto& source : sources) {
      const std::string text = text_of(source);
      any_main |= has_main(text);
      for (const Library& library : libraries) {
        const bool is_cudas = library.package == toolkit;
        if ((!is_cudas || target.backend == "cuda") && includes(text, library.header))
          needed.insert(&library);
      }
      const bool is_cu = source.ends_with(".cu");
      if (source.ends_with(".hip") ||
          (is_cu ? target.backend == "rocm"
                 : includes(text, "hip_runtime(_api)?\\.h") && !contains(text, "cuda_runtime"))) {
        const std::string object = sformat("{}_{}.o", target.name, ++objects_);
        body_ += sformat(
            "hip_compile({0} {1} -c{2})\ntarget_sources({3} PRIVATE "
            "{0})\ntarget_link_libraries({3} PUBLIC \"${{HIP_RUNTIME}}\")\n",
            object, cmake_quote(source), hip_flags(target), target.name);
        uses_hip_ = true;
        continue;
      }
      body_ += sformat("target_sources({} PRIVATE {})\n", target.name, cmake_quote(source));
      if (is_cu && target.backend == "cpu")
        body_ += sformat("set_property(SOURCE {} PROPERTY LANGUAGE CXX)\n", cmake_quote(source));
      uses_cuda_ |= is_cu && target.backend == "cuda";
    }
    return any_main;
  }

  void complete(const Target& target, const Strings& sources, bool is_program) {
    std::set<const Library*> needed;
    const bool needs_main = !add_sources(target, sources, needed) && is_program;
    std::string links = "Threads::Threads ${CMAKE_DL_LIBS}";
    for (const Library* library : needed) {
      if (library->package != nullptr) packages_.insert(library->package);
      links += sformat(" {}", needs_main && library->with_main != nullptr ? library->with_main
                                                                          : library->target);
    }
    body_ += sformat(
        "target_include_directories({0} PUBLIC{1})\ntarget_link_libraries({0} PUBLIC {2})\n"
        "set_property(TARGET {0} PROPERTY LINKER_LANGUAGE CXX)\n",
        target.name, quote_all(target.folders), links);
    Strings numbers = architectures_for(target.architectures, platform::nvidia);
    for (auto& number : numbers) number.erase(0, 3);
    if (!numbers.empty()) {
      body_ += sformat("set_property(TARGET {} PROPERTY CUDA_ARCHITECTURES {})\n", target.name,
                       join(numbers, " "));
    }
  }

  // For tests that load it as they run.
  void add_device_file(const Target& target, const Kernel& kernel, const std::string& source) {
    const std::string stem =
        kernel.sources.size() == 1 ? kernel.name : kernel.name + "." + name_of(source);
    const std::string file = sformat("\"${{PROJECT_BINARY_DIR}}/kernels/{}.{}\"", stem,
                                     kernel.backend == "cuda" ? "fatbin" : "co");
    if (kernel.backend == "rocm") {
      body_ +=
          sformat("hip_compile({} {} --genco{})\n", file, cmake_quote(source), hip_flags(target));
    } else {
      std::string flags;
      for (const auto& name : architectures_for(target.architectures, platform::nvidia)) {
        flags += sformat(
            " -gencode arch=compute_{0},code=sm_{0} -gencode arch=compute_{0},code=compute_{0}",
            name.substr(3));
      }
      body_ += sformat(
          "add_custom_command(OUTPUT {0} DEPENDS {1} {2} VERBATIM\n  COMMAND "
          "\"${{CMAKE_CUDA_COMPILER}}\" -fatbin{3}{4} {1} -o {0})\n",
          file, cmake_quote(source), target.name, flags.empty() ? " -arch=all-major" : flags,
          quote_all(target.folders, "-I"));
    }
    body_ +=
        sformat("add_custom_target({}_file_{} ALL DEPENDS {})\n", target.name, ++objects_, file);
  }

  void add_kernel(const Kernel& kernel) {
    const Target target{
        "kernel_" + kernel.name, kernel.backend,
        kernel.architectures.empty() ? project_.architectures : kernel.architectures,
        folders_of(kernel.sources)};
    body_ += sformat("\nadd_library({} STATIC)\n", target.name);
    complete(target, kernel.sources, false);
    for (const auto& source : kernel.sources) {
      if (kernel.backend != "cpu" && matches_any({"*.cu", "*.hip"}, source))
        add_device_file(target, kernel, source);
    }
  }

  void add_test(const TestSources& test) {
    Target target{sformat("test_{}", ++objects_), project_.backend, project_.architectures,
                  folders_of(test.sources)};
    body_ += sformat("\nadd_executable({})\n", target.name);
    for (const Kernel& kernel : project_.kernels) {
      if (!contains(test.kernels, kernel.name)) continue;
      body_ += sformat("target_link_libraries({} PUBLIC kernel_{})\n", target.name, kernel.name);
      for (auto& folder : folders_of(kernel.sources)) target.folders.push_back(std::move(folder));
      if (target.architectures.empty()) target.architectures = kernel.architectures;
    }
    complete(target, test.sources, true);
    body_ += sformat(
        "set(folder {1})\nset_target_properties({0} PROPERTIES OUTPUT_NAME {2}\n  "
        "RUNTIME_OUTPUT_DIRECTORY \"${{PROJECT_BINARY_DIR}}/tests/${{folder}}\")\n",
        target.name, cmake_quote(parent_of(test.name)), cmake_quote(name_of(test.name)));
  }

  static Strings folders_of(const Strings& sources) {
    std::set<std::string> folders;
    for (const auto& source : sources) folders.insert(parent_of(source));
    return {folders.begin(), folders.end()};
  }

  const Project& project_;
  std::string body_;
  std::set<std::string> packages_;
  int objects_ = 0;
  bool uses_cuda_ = false;
  bool uses_hip_ = false;
};

}  // namespace

std::string cmake_project_for(const Project& project) {
  return Writer(project).write();
}

}  // namespace kpack
