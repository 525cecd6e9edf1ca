#include "sources/kernel_repository/extension_project.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include "base/digest.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/lists.hpp"
#include "base/path.hpp"
#include "gpu/architecture.hpp"
#include "sources/cmake/build_tree.hpp"
#include "sources/kernel_repository/texts.hpp"
#include "sources/kernel_repository/toolchain.hpp"

namespace kpack {
namespace {

struct GpuBackend {
  const char* name;
  const char* torch_fact;  // What torch.version has for a PyTorch of this backend.
  std::unique_ptr<Toolchain> (*make)(const Options& options, const Installation& installation);
};
constexpr std::array gpu_backends{GpuBackend{"cuda", "cuda", cuda_toolchain},
                                  GpuBackend{"rocm", "hip", rocm_toolchain}};

// Only the linked libraries that the extension uses become its needs. The extension looks for them
// first where PyTorch does, since a process can have only one copy of each.
constexpr std::string_view project_start = R"(cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
project(kpack_kernel LANGUAGES C CXX)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Static data of templates must not be shared with another kernel in the same process.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>)
add_library(extension MODULE)
set_target_properties(extension PROPERTIES PREFIX "" SUFFIX "" LINKER_LANGUAGE CXX
  LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>")
target_link_options(extension PRIVATE LINKER:--as-needed)
)";

void add_new(Strings& list, const Strings& more) {
  for (const auto& text : more) {
    if (!contains(list, text)) list.push_back(text);
  }
}

// Returns --backend, or else the backend of this PyTorch, or else the CPU's.
std::string choose_backend(const BuildFile& file, const Options& options,
                           const Installation& installation) {
  std::string of_torch = cpu_backend;
  for (const GpuBackend& backend : gpu_backends) {
    if (!installation.fact(backend.torch_fact).empty()) of_torch = backend.name;
  }
  std::string chosen = options.backend;
  if (chosen.empty()) chosen = contains(file.backends, of_torch) ? of_torch : cpu_backend;
  if (contains(file.backends, chosen) && (chosen == of_torch || chosen == cpu_backend))
    return chosen;
  throw Error(sformat("{}: {} is to be built for {}, and the PyTorch of {} is {}, for {}",
                      file.backends_place, file.name,
                      options.backend.empty() ? join(file.backends, " or ") : options.backend,
                      installation.python, installation.torch_version(), of_torch),
              "name an environment whose PyTorch has that backend with --python PATH");
}

// Returns those of `targets` that are worth having for `architecture`: the newest that runs there,
// and any that use its own instructions.
Strings best_for(const std::string& architecture, Strings targets) {
  std::erase_if(targets, [&](const auto& target) { return !runs_on(target, architecture); });
  if (targets.empty()) return {};
  const std::string newest = plain_name(std::ranges::max(targets, comes_before));
  std::erase_if(targets, [&](const auto& target) {
    return plain_name(target) != newest && !is_specific(target);
  });
  return targets;
}

class ExtensionWriter {
 public:
  ExtensionWriter(const BuildFile& file, const Options& options, const Diagnostics& diagnostics)
      : file_(file),
        options_(options),
        diagnostics_(diagnostics),
        installation_(options),
        backend_(choose_backend(file, options, installation_)) {
    check_files(file, backend_);
    const char* other_torch = "name another environment with --python PATH";
    const std::string torch = "the PyTorch of " + installation_.python;
    check_version(file.torch, installation_.torch_version(), torch, other_torch);
    check_version({stable_abi()}, installation_.torch_version(), torch, other_torch);
    for (const GpuBackend& backend : gpu_backends) {
      if (backend.name != backend_) continue;
      toolchain_ = backend.make(options, installation_);
      check_version(file.requirements.at(backend_).toolkit, toolchain_->version,
                    toolchain_->compiler, "put another toolkit's compiler first on PATH");
    }
  }

  ExtensionProject write(ProjectBuilder& builder) {
    const std::string module = sformat("_{}_{}_kpack", file_.package, backend_);
    ExtensionProject project{builder.unused_place(sformat("kernel-{}-{}", file_.name, backend_)),
                             backend_, sformat("{}:{}", toolchain_->compiler, toolchain_->version),
                             module, module + ".abi3.so"};
    if (options_.dry_run) return project;
    const std::string support = join_path(project.folder, "support");
    collect_units();
    make_own_folder(support);
    // kernel-builder writes this header into torch-ext/, and sources reach it by that path too.
    write_if_changed(support + "/torch-ext/registration.h", texts::registration_header);

    const SourceIndex index(file_.folder, listed_);
    for (Unit& unit : units_) {
      unit.flags = with_common_flags(unit.flags, module);
      append(unit.includes, dependency_headers_);
      append(unit.includes, {support + "/torch-ext", support});
      unit.stamp = join_path(support, "stamps/" + target_name(unit));
      write_if_changed(unit.stamp, sformat("{} {} {}\n", index.digest_for(unit.source),
                                           installation_.torch_version(), project.compiler));
    }
    toolchain_->translate(units_, index, join_path(support, "translated"));

    std::string text = std::string(project_start) + torch_commands(project) + toolchain_->setup;
    for (const Unit& unit : units_) text += "\n" + toolchain_->compile(unit, name_of(unit.stamp));
    write_generated(join_path(project.folder, "CMakeLists.txt"), text, options_.force);
    return project;
  }

 private:
  [[nodiscard]] PlacedText stable_abi() const {
    return file_.stable_abi.contains(backend_) ? file_.stable_abi.at(backend_) : PlacedText{};
  }

  // The name stays the same when other sources come or go, so that those rebuild nothing.
  [[nodiscard]] std::string target_name(const Unit& unit) const {
    return "source_" + digest_of(relative_path(unit.source, file_.folder)).hex().substr(0, 12);
  }

  void collect_units() {
    add_group(file_.binding);
    for (const SourceGroup& kernel : file_.kernels) {
      if (kernel.backend != backend_) continue;
      const std::string& oldest = kernel.oldest_toolkit.text;
      if (!oldest.empty() && is_older_version(toolchain_->version, major_and_minor(oldest))) {
        diagnostics_.warn(sformat("{}: the kernel {} is left out, since it needs {}, and {} is {}",
                                  kernel.oldest_toolkit.place, kernel.name, oldest,
                                  toolchain_->compiler, toolchain_->version));
      } else {
        add_group(kernel);
      }
    }
    if (units_.empty()) {
      throw Error(
          sformat("{}: there is no source to compile for {}", file_.backends_place, backend_),
          "list the binding's sources as src in [torch]");
    }
  }

  void add_group(const SourceGroup& group) {
    for (const PlacedText& dependency : group.dependencies) {
      if (contains(dependencies_, dependency.text)) continue;
      dependencies_.push_back(dependency.text);
      append(dependency_headers_, installation_.headers_of(dependency, diagnostics_.warn));
    }
    Strings targets;
    for (const PlacedText& source : group.sources) {
      const std::string path = listed_.emplace_back(join_path(file_.folder, source.text));
      const bool is_for_device = std::ranges::any_of(
          toolchain_->device_suffixes, [&](const auto& suffix) { return path.ends_with(suffix); });
      if (!is_for_device && !matches_any({"*.cpp", "*.cc", "*.cxx", "*.c"}, path)) continue;
      if (is_for_device && targets.empty()) targets = targets_of(group, source);
      // A source that two kernels list is compiled once, or its symbols would clash.
      const auto known = std::ranges::find(units_, path, &Unit::source);
      Unit& unit = known != units_.end() ? *known : units_.emplace_back(Unit{path, is_for_device});
      add_new(unit.includes, group.includes);
      add_new(unit.targets, targets);
      if (!path.ends_with(".c"))
        append(unit.flags, is_for_device ? group.device_flags : group.host_flags);
    }
  }

  // Returns what the device code of `kernel` is built for. `source` is where to report a problem if
  // the kernel names no targets.
  [[nodiscard]] Strings targets_of(const SourceGroup& kernel, const PlacedText& source) const {
    Strings asked;
    std::ranges::copy_if(options_.architectures, std::back_inserter(asked), [&](const auto& name) {
      return platform_of(name) == toolchain_->platform;
    });
    if (kernel.targets.empty() && !asked.empty()) return asked;
    Strings offered = kernel.targets.empty() ? toolchain_->usual_targets() : Strings{};
    for (const PlacedText& target : kernel.targets)
      add_new(offered, toolchain_->targets_named(target.text));
    std::erase_if(offered, [&](const auto& target) { return !toolchain_->can_build(target); });
    if (offered.empty()) {
      throw Error(
          sformat("{}: {} can build the kernel {} for none of its GPUs",
                  (kernel.targets.empty() ? source : kernel.targets.front()).place,
                  toolchain_->compiler, kernel.name),
          "put another toolkit's compiler first on PATH, or add a GPU to the kernel's list");
    }
    Strings chosen;
    for (const auto& architecture : asked) add_new(chosen, best_for(architecture, offered));
    if (asked.empty() || !chosen.empty()) return asked.empty() ? offered : chosen;
    // The binding refers to every kernel, so none can be left out.
    diagnostics_.warn(sformat("{}: the kernel {} is not for {}, and is built only for {}",
                              kernel.targets.front().place, kernel.name, join(asked, " or "),
                              offered.front()));
    return {offered.front()};
  }

  // The kernel's own flags come last, and so win.
  [[nodiscard]] Strings with_common_flags(const Strings& own, const std::string& module) const {
    Strings flags = installation_.torch_flags();
    append(flags, toolchain_->flags);
    append(flags, {"-DTORCH_EXTENSION_NAME=" + module, "-DPy_LIMITED_API=3"});
    if (const std::string version = stable_abi().text; !version.empty()) {
      // PyTorch wants the major number in the top byte, and the minor number in the next.
      const Strings parts = split(major_and_minor(version), ".");
      flags.push_back(sformat("-DTORCH_TARGET_VERSION=0x{:02x}{:02x}000000000000",
                              std::stoi(parts[0]), std::stoi(parts[1])));
    }
    for (const auto& folder :
         Strings{installation_.torch_folder() + "/include",
                 installation_.torch_folder() + "/include/torch/csrc/api/include",
                 installation_.fact("python_headers")})
      append(flags, {"-isystem", folder});
    append(flags, own);
    return flags;
  }

  [[nodiscard]] std::string torch_commands(const ExtensionProject& project) const {
    const std::string torch = installation_.torch_folder();
    Strings libraries = toolchain_->torch_libraries;
    append(libraries, {"torch_cpu", "c10"});
    std::string text = sformat(
        "set_property(TARGET extension PROPERTY OUTPUT_NAME {})\n"
        "set(KPACK_KERNEL_COMPILER {} CACHE INTERNAL \"\")\nset(torch_folder {})\n",
        project.module_file, cmake_quote(project.compiler), cmake_quote(torch));
    for (const auto& name : libraries) {
      text += sformat(
          "target_link_libraries(extension PRIVATE \"${{torch_folder}}/lib/lib{}.so\")\n", name);
    }
    for (const auto& folder : toolchain_->runtime_folders) {
      text += sformat("set_property(TARGET extension APPEND PROPERTY BUILD_RPATH {})\n",
                      cmake_quote(folder));
    }
    const auto uses_openmp = [](const Unit& unit) { return contains(unit.flags, "-fopenmp"); };
    if (std::ranges::any_of(units_, uses_openmp))
      text += "target_link_options(extension PRIVATE -fopenmp)\n";
    return text;
  }

  const BuildFile& file_;
  const Options& options_;
  const Diagnostics& diagnostics_;
  Installation installation_;
  std::string backend_;
  std::unique_ptr<Toolchain> toolchain_ = std::make_unique<Toolchain>();
  std::vector<Unit> units_;
  Strings listed_;  // Every file of the groups that are built, headers included.
  Strings dependencies_;
  Strings dependency_headers_;
};

}  // namespace

void check_can_build(const BuildFile& file, const Options& options) {
  const char* otherwise = "build and install it yourself, and pack its tests with --plain";
  if (file.obstacle) throw Error(file.obstacle->problem, otherwise);
  if (!options.only_kernel.empty() && options.config.kernels.empty()) {
    throw usage_error(sformat("--kernel cannot choose among the kernels of {}, since one extension "
                              "holds them all",
                              file.path),
                      "choose among the tests with -k");
  }
  if (file.is_universal) return check_files(file);
  const std::string backends = join(file.backends, ", ");
  if (!options.backend.empty() && !contains(file.backends, options.backend)) {
    throw Error(
        sformat("{}: {} has no backend {}", file.backends_place, file.name, options.backend),
        "it has " + backends);
  }
  const auto is_known = [](const auto& name) { return contains(backend_names(), name); };
  if (std::ranges::none_of(file.backends, is_known)) {
    throw Error(sformat("{}: kpack builds for {}, and {} has {}", file.backends_place,
                        join(backend_names(), ", "), file.name,
                        backends.empty() ? "no kernel" : "only " + backends),
                otherwise);
  }
}

ExtensionProject generate_extension(const BuildFile& file, const Options& options,
                                    const Diagnostics& diagnostics, ProjectBuilder& builder) {
  return ExtensionWriter(file, options, diagnostics).write(builder);
}

}  // namespace kpack
