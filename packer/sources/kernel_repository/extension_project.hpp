// Writes the CMake project that builds a kernel repository's extension for one backend.
//
// The project is for one Python and one compiler: kpack asks both first, so that a mismatch is
// reported at its line of build.toml, and so that the project is a plain list of sources and flags.
#pragma once

#include <string>

#include "sources/cmake/building.hpp"
#include "sources/kernel_repository/build_file.hpp"

namespace kpack {

struct ExtensionProject {
  std::string folder;
  std::string backend;
  std::string compiler;     // A build tree that was configured with another cannot be used again.
  std::string module;       // The extension's name, which is also the namespace of its operators.
  std::string module_file;  // The extension's file, at the top of the build tree.
};

// Throws if kpack cannot build this kind of repository, or cannot build it with these flags.
void check_can_build(const BuildFile& file, const Options& options);

// Writes the project into a place in kpack-build/ that `builder` gives.
ExtensionProject generate_extension(const BuildFile& file, const Options& options,
                                    const Diagnostics& diagnostics, ProjectBuilder& builder);

}  // namespace kpack
