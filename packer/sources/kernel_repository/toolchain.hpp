// How one backend's sources become objects of a PyTorch extension. The CPU's backend is the base
// class, and each GPU vendor has a file that adds its compiler.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sources/kernel_repository/installation.hpp"
#include "sources/kernel_repository/source_index.hpp"

namespace kpack {

// A source file that is compiled, with the settings of every group that lists it.
struct Unit {
  std::string source;  // Absolute.
  bool is_for_device = false;
  Strings includes;
  Strings flags;
  Strings targets;    // What its device code is built for, such as sm_90a or compute_80.
  std::string stamp;  // A file that changes when the unit must be compiled again.
};

class Toolchain {
 public:
  Toolchain() = default;
  Toolchain(const Toolchain&) = delete;
  Toolchain& operator=(const Toolchain&) = delete;
  virtual ~Toolchain() = default;

  // Returns the targets that an item of cuda-capabilities or rocm-archs stands for.
  [[nodiscard]] virtual Strings targets_named(const std::string& typed) const { return {typed}; }
  // Returns the targets of a kernel that names none, when there is no --arch either.
  [[nodiscard]] virtual Strings usual_targets() const { return {}; }
  [[nodiscard]] virtual bool can_build(const std::string& /*target*/) const { return true; }
  // May replace the sources of `units` with translations, which go into `folder`.
  virtual void translate(std::vector<Unit>& /*units*/, const SourceIndex& /*index*/,
                         const std::string& /*folder*/) const {}
  // Returns the CMake commands that compile `unit` as `name`, and add it to the target `extension`.
  [[nodiscard]] virtual std::string compile(const Unit& unit, const std::string& name) const;

  std::string platform;  // Empty for the CPU, as are the next three.
  std::string compiler;
  std::string version;
  Strings device_suffixes;
  Strings flags{"-DCPU_KERNEL"};  // For every source.
  Strings torch_libraries;        // Those that only this backend's PyTorch has.
  Strings runtime_folders;        // Where that PyTorch has its own copy of the GPU runtime.
  std::string setup;              // CMake commands, which come after `extension` is declared.
};

// Each throws if its compiler is missing, or does not fit PyTorch.
std::unique_ptr<Toolchain> cuda_toolchain(const Options& options, const Installation& installation);
std::unique_ptr<Toolchain> rocm_toolchain(const Options& options, const Installation& installation);

// Returns the first of `candidates` that is a program, by its path or on PATH, or "".
std::string first_program(const Strings& candidates);

}  // namespace kpack
