// The files that embedded.S compiles into kpack. Only the kpack executable has them, so code that a
// unit test links must not call these functions.
#pragma once

#include <string>

#include "model/own_files.hpp"

namespace kpack::embedded {

OwnFiles own_files();
// kpack's licence, and the licences of the libraries that are linked into it.
std::string notices();
// kpack's version and commit, and the CPUs that it can pack for.
std::string version();

}  // namespace kpack::embedded
