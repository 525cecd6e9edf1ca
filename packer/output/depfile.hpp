#pragma once

#include "bundle/writer.hpp"
#include "model/sources.hpp"
#include "options/options.hpp"

namespace kpack {

// Writes the file of --depfile: a Make rule that names all that the bundle was made from.
void write_depfile(const Options& options, const Sources& sources, const Plan& plan);

}  // namespace kpack
