// What kpack carries as bytes, from embedded.S.
#pragma once

#include <string>

#include "model/own_files.hpp"

namespace kpack::embedded {

OwnFiles own_files();
// kpack's licence, and those of all that is linked into it.
std::string notices();
// With the commit, and the CPUs that it can pack for.
std::string version();

}  // namespace kpack::embedded
