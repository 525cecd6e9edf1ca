// A folder in which the runs of one bundle keep what they compile.
//
// Some compile caches lie beside their sources, which are read-only or last for one run. Others
// take a source for unchanged if it is older than the object, which two bundles of one project can
// easily make untrue. So no two bundles share this folder.
#pragma once

#include <string>

#include "cache/places.hpp"

namespace kpack {

// Makes the folder for the bundle `id`, whose library tree is at `tree`, and returns its path.
std::string open_compile_cache(const Cache& cache, const std::string& tree, const std::string& id);

}  // namespace kpack
