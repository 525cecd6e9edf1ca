// A bundle's side of `kpack run`: see base/wire.hpp, and packer/lab/fleet/shipment.cpp.
#pragma once

#include <string>

#include "bundle/bundle.hpp"

namespace kpack {

// Takes the name `path`, runs itself as it is told on standard input, and sends back what came of
// it. It was started by a name of its own beside that one, so that no other run can replace it.
void serve(const Bundle& bundle, const std::string& path, const std::string& task);

}  // namespace kpack
