#pragma once

#include <map>
#include <string>

#include "bundle/manifest.hpp"
#include "model/file_info.hpp"
#include "model/file_set.hpp"
#include "sources/inputs.hpp"

namespace kpack {

// Finds the scripts and programs that hold a path of something that is packed. The path of an input
// is recorded only where one does, so that the same tests give the same bundle wherever they lie.
void find_baked_paths(const Inputs& inputs, const FileSet& contents,
                      const std::map<std::string, FileInfo>& facts, Manifest& manifest,
                      Notes& notes);

}  // namespace kpack
