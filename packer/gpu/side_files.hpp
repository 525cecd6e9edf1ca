// The folders of kernels and tuning data that GPU libraries read from beside themselves.
#pragma once

#include <map>
#include <set>
#include <string>

#include "model/file_set.hpp"
#include "model/sysroot.hpp"
#include "sources/pack_options.hpp"

namespace kpack {

// Of one packed program or library.
struct SideFiles {
  bool left_some_out = false;
  Strings targets;  // Of the archives into which its own device code was moved.
};

// `entry` is in the contents already.
SideFiles add_side_files(const std::string& entry, const std::string& soname,
                         const Strings& architectures, const Sysroot& sysroot, FileSet& contents,
                         Notes& notes);

}  // namespace kpack
