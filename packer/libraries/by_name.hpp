// A test that does not find an optional library usually passes without it. So each library comes
// that dlopen would find in place, under a name that a packed file holds.
#pragma once

#include <map>
#include <string>

#include "libraries/resolver.hpp"

namespace kpack {

// Libraries by their names.
struct FoundByName {
  std::map<std::string, std::string> to_pack;
  std::map<std::string, std::string> left_out;  // The others in the holder's own search folders.
};

bool can_open_libraries(const Loaded& object);

// Returns what `holder` may open by name, in a process that can open libraries.
FoundByName find_by_name(const Loaded& holder, Resolution& shared);

}  // namespace kpack
