// The configure stage: from the flags and kpack.toml to the options that every later stage reads.
#pragma once

#include <string>

#include "options/options.hpp"

namespace kpack {

// Completes `flags`. An option comes from the first of these that sets it: the flags, the chosen
// profile, the top level of kpack.toml, and the default. Architectures come back checked, sorted
// and in their usual spelling. A mistake in the file throws, with its line and column.
Options load_options(Options flags);

// Throws if an input path in kpack.toml does not exist, unless a [[stage]] may yet build it.
void check_paths(const Options& options);

// The JSON schema of kpack.toml, as docs/schemas/kpack.schema.json has it.
std::string config_schema();

}  // namespace kpack
