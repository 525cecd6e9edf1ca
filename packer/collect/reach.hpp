#pragma once

#include <map>
#include <string>

#include "collect/contents.hpp"
#include "collect/file_facts.hpp"

namespace kpack {

// Fills in which other suites' files each may use, so that a run can leave the rest packed.
void find_reach(const Contents& contents, const std::map<std::string, FileFacts>& facts,
                Manifest& manifest);

}  // namespace kpack
