// The folders of kernels and tuning data that GPU libraries read from beside themselves.
#pragma once

#include <string>

#include "model/diagnostics.hpp"
#include "model/file_set.hpp"
#include "model/sysroot.hpp"

namespace kpack {

// What was found for one packed program or library.
struct SideFiles {
  bool left_some_out = false;  // Some files are for other architectures than those of --arch.
  Strings targets;  // The targets of the archives that the binary's device code was moved to.
};

// Adds the side files of `entry`, which is in `files` already. Missing files get a warning.
SideFiles add_side_files(const std::string& entry, const std::string& soname,
                         const Strings& architectures, const Sysroot& sysroot, FileSet& files,
                         const Logger& warn);

}  // namespace kpack
