// A bundle's side of `kpack run`: see base/wire.hpp, and packer/lab/fleet/shipment.cpp.
#pragma once

#include <string>

#include "bundle/bundle.hpp"

namespace kpack {

// Runs the bundle with the arguments that arrive on standard input, and sends the results back.
// The bundle was started under a private name beside `path`, so that no other run could replace it.
// It is now linked to `path`, where the next run will find it.
void serve(const Bundle& bundle, const std::string& path, const std::string& task);

}  // namespace kpack
