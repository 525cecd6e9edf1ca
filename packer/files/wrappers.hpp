// The compiler on PATH is often a wrapper: ccache, or a script that starts the real compiler.
#pragma once

#include <optional>
#include <string>

#include "model/elf_file.hpp"
#include "model/vendor_packing.hpp"

namespace kpack {

// Returns `path` if it is a real compiler, or else the compiler that the wrapper at `path` starts.
// Returns nullopt if that compiler is unknown, or would compile otherwise without the wrapper.
std::optional<std::string> try_real_compiler(const std::string& path, const DryRun& dry_run,
                                             const ElfFiles& elf_files);

// The same, but throws in place of returning nullopt.
std::string real_compiler(const std::string& path, const DryRun& dry_run,
                          const ElfFiles& elf_files);

}  // namespace kpack
