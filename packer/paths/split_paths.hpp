#pragma once

#include <set>
#include <string>

#include "model/file_set.hpp"

namespace kpack {

// Returns those of `candidates`, which are absolute paths, of which a program among the tests may
// hold a piece. An optimiser copies a short string in pieces of 4, 8 or 16 bytes, and so a name may
// not stand whole anywhere in the program. Pieces that also belong to one of `known` do not count.
std::set<std::string> held_in_pieces(const Strings& candidates, const Strings& known,
                                     const FileSet& files);

}  // namespace kpack
