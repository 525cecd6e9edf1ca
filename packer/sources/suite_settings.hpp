#pragma once

#include <vector>

#include "bundle/manifest.hpp"
#include "sources/inputs.hpp"
#include "sources/pack_options.hpp"

namespace kpack {

// What a suite says of itself wins over what its files show.
void apply_suite_settings(const std::vector<SuiteSettings>& settings, const Inputs& inputs,
                          Manifest& manifest, Notes& notes);

// GPU runtimes open their drivers themselves, so these are in no DT_NEEDED.
void add_driver_needs(Manifest& manifest);

}  // namespace kpack
