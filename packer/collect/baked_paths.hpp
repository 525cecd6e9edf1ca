#pragma once

#include <map>
#include <string>

#include "bundle/manifest.hpp"
#include "collect/contents.hpp"
#include "collect/file_facts.hpp"
#include "collect/inputs.hpp"

namespace kpack {

// Finds the scripts and programs that hold a path of something that is packed. The path of an input
// is recorded only where one does, so that the same tests give the same bundle wherever they lie.
void find_baked_paths(const Inputs& inputs, const Contents& contents,
                      const std::map<std::string, FileFacts>& facts, Manifest& manifest,
                      Notes& notes);

}  // namespace kpack
