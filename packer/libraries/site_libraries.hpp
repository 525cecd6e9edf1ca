#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>

#include "bundle/manifest.hpp"
#include "libraries/search.hpp"

namespace kpack {

// Marks the bindings of MPI and its like as fallbacks, with all that is loaded only for their sake.
// `ours` are the entries that must not be.
void mark_site_libraries(const std::deque<Loaded>& process, const std::set<std::string>& ours,
                         std::vector<Binding>& bindings);

}  // namespace kpack
