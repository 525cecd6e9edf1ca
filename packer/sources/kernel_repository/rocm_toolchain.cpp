// Builds a kernel repository's sources for AMD's GPUs, with PyTorch's hipify and then hipcc.
//
// hipcc runs in custom commands, since CMake's own HIP language does not find every ROCm.
#include <algorithm>
#include <map>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "gpu/architecture.hpp"
#include "process/spawn.hpp"
#include "sources/cmake/build_tree.hpp"
#include "sources/kernel_repository/texts.hpp"
#include "sources/kernel_repository/toolchain.hpp"

namespace kpack {
namespace {

// A wheel of PyTorch may have its own copy of the runtime, and a process must load only one.
constexpr const char* rocm_setup =
    R"(find_library(HIP_RUNTIME amdhip64 HINTS "${torch_folder}/lib" "${rocm_folder}/lib" REQUIRED)
target_link_libraries(extension PRIVATE "${HIP_RUNTIME}")
include_directories(SYSTEM "${rocm_folder}/include")
string(TOUPPER "${CMAKE_BUILD_TYPE}" configuration)
separate_arguments(hip_flags UNIX_COMMAND "${CMAKE_CXX_FLAGS_${configuration}} ${CMAKE_HIP_FLAGS}")
)";

std::string find_hipcc(const Options& options) {
  const std::string named = definition_of(options, "HIPCC", "HIPCC");
  Strings candidates{"hipcc", "/opt/rocm/bin/hipcc"};
  if (const auto home = Environment::inherited().get("ROCM_PATH"))
    candidates.insert(candidates.begin(), *home + "/bin/hipcc");
  std::string path = first_program(named.empty() ? candidates : Strings{named});
  if (!path.empty()) return path;
  throw Error(
      sformat("the kernel is built with {}, which was not found", named.empty() ? "hipcc" : named),
      "put hipcc on PATH, or name it with -D HIPCC=PATH");
}

class RocmToolchain : public Toolchain {
 public:
  RocmToolchain(const Options& options, const Installation& installation)
      : installation_(installation) {
    platform = platform_of("gfx90a");
    compiler = find_hipcc(options);
    version = major_and_minor(installation.fact("hip"));
    device_suffixes = {".cu", ".hip"};
    flags = {"-DROCM_KERNEL", "-DUSE_ROCM=1", "-D__HIP_PLATFORM_AMD__=1", "-DHIPBLAS_V2"};
    torch_libraries = {"torch_hip", "c10_hip"};
    setup = sformat("set(rocm_folder {})\n{}",
                    cmake_quote(parent_of(parent_of(real_path(compiler)))), rocm_setup);
  }

  [[nodiscard]] Strings usual_targets() const override {
    Strings targets =
        words("gfx906 gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1101 gfx1200 gfx1201");
    std::erase_if(targets, [&](const auto& target) { return !can_build(target); });
    return targets;
  }

  // hipcc has no list of its targets, so it is given an empty source.
  [[nodiscard]] bool can_build(const std::string& target) const override {
    const auto [known, is_new] = can_build_.try_emplace(target);
    if (is_new) {
      Command command{
          {compiler, "--offload-arch=" + target, "-nogpuinc", "-M", "-x", "hip", "/dev/null"},
          Environment::inherited(),
          "/"};
      command.environment.set("HIP_PLATFORM", "amd");
      known->second = run_captured(command, 0).ending.exited_with(0);
    }
    return known->second;
  }

  // hipify writes beside its inputs, so it gets copies of the sources and of all that they include.
  void translate(std::vector<Unit>& units, const SourceIndex& index,
                 const std::string& folder) const override {
    const ScratchFolder scratch;
    std::vector<Unit*> chosen;
    Strings arguments{installation_.torch_folder()};
    for (Unit& unit : units) {
      if (!unit.source.ends_with(".cu")) continue;
      chosen.push_back(&unit);
      for (const auto& path : index.needed_by(unit.source))
        write_if_changed(join_path(scratch.path(), index.inner_path(path)), read_file(path));
      // The originals stay on the path, for a header that only a macro names.
      Strings copies;
      for (const auto& include : unit.includes) {
        if (!is_within(include, index.top()) || is_within(include, parent_of(folder))) continue;
        const std::string inner = index.inner_path(include);
        copies.push_back(normal_path(join_path(folder, inner)));
        if (!contains(arguments, inner)) arguments.push_back(inner);
      }
      unit.includes.insert(unit.includes.begin(), copies.begin(), copies.end());
    }
    if (chosen.empty()) return;
    arguments.emplace_back("--");
    for (const Unit* unit : chosen) arguments.push_back(index.inner_path(unit->source));
    installation_.run(texts::run_hipify, arguments, scratch.path(), "translate the kernel to HIP");
    const Strings translated = split(read_file(join_path(scratch.path(), "translated")), "\n");
    for (std::size_t place = 0; place < chosen.size(); ++place)
      chosen[place]->source = join_path(folder, translated.at(place));
    mirror(scratch.path(), folder);
  }

  [[nodiscard]] std::string compile(const Unit& unit, const std::string& name) const override {
    if (!unit.is_for_device) return Toolchain::compile(unit, name);
    // Kernels count on these, which kernel-builder and PyTorch's cpp_extension set.
    Strings options = words(
        "-fPIC -fno-gpu-rdc -DENABLE_FP8 -DCUDA_HAS_FP16=1 "
        "-DHIP_ENABLE_WARP_SYNC_BUILTINS=1");
    options.insert(options.end(), unit.flags.begin(), unit.flags.end());
    for (const auto& target : unit.targets) options.push_back("--offload-arch=" + target);
    for (const auto& include : unit.includes) options.push_back("-I" + include);
    std::string arguments;
    for (const auto& option : options) {
      if (contains(option, "$(")) {
        throw Error(
            sformat("CMake would take a part of the flag {} for a variable of Make's", option),
            "write the flag without $(");
      }
      arguments += " " + cmake_quote(replace_all(option, "$<", "$<1:$><"));
    }
    return sformat(
        "add_custom_command(OUTPUT {0}.o DEPENDS {1} {2} DEPFILE {0}.d VERBATIM\n"
        "  COMMAND \"${{CMAKE_COMMAND}}\" -E env HIP_PLATFORM=amd {3} ${{hip_flags}}{4}\n"
        "          -MD -MF {0}.d -x hip -c {1} -o {0}.o)\ntarget_sources(extension PRIVATE "
        "{0}.o)\n",
        name, cmake_quote(unit.source), cmake_quote(unit.stamp), cmake_quote(compiler), arguments);
  }

 private:
  // Makes the folder `to` like `from`. A file that has not changed keeps its time.
  static void mirror(const std::string& from, const std::string& to) {
    for (const auto& name : try_list_folder(to)) {
      if (!status_of(join_path(from, name))) remove_tree(join_path(to, name));
    }
    for (const auto& name : list_folder(from)) {
      if (is_folder(join_path(from, name))) {
        mirror(join_path(from, name), join_path(to, name));
      } else {
        write_if_changed(join_path(to, name), read_file(join_path(from, name)));
      }
    }
  }

  const Installation& installation_;
  mutable std::map<std::string, bool> can_build_;
};

}  // namespace

std::unique_ptr<Toolchain> rocm_toolchain(const Options& options,
                                          const Installation& installation) {
  return std::make_unique<RocmToolchain>(options, installation);
}

}  // namespace kpack
