// Lays out a kernel's Python package as kernel-builder would publish it.
#pragma once

#include <string>

#include "model/diagnostics.hpp"
#include "sources/kernel_repository/build_file.hpp"

namespace kpack {

// The pytest plugin that lies beside the package: see texts/kpack_built_kernel.py.
constexpr const char* built_kernel_plugin = "kpack_built_kernel";

struct BuiltExtension {
  std::string backend;  // May be empty for a universal kernel.
  std::string module;   // The namespace of the operators.
  std::string path;     // The library, or "" for a universal kernel.
};

// Makes `folder` anew, with the package and the plugin in it.
void lay_out_package(const BuildFile& file, const BuiltExtension& extension,
                     const std::string& folder, const Diagnostics& diagnostics);

}  // namespace kpack
