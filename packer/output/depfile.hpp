#pragma once

#include "bundle/writer.hpp"
#include "sources/pack_options.hpp"

namespace kpack {

// For --depfile: a Make rule that names all that the bundle was made from.
void write_depfile(const PackOptions& options, const Plan& plan);

}  // namespace kpack
