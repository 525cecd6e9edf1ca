#pragma once

#include <vector>

#include "model/sources.hpp"
#include "options/config.hpp"

namespace kpack {

// Applies the [[suite]] tables of kpack.toml, in order. A test with sets of arguments becomes one
// test for each set: "gemm/small" and "gemm/large".
std::vector<TestSpec> with_settings(std::vector<TestSpec> tests,
                                    const std::vector<SuiteSettings>& settings,
                                    const Sources& sources);

}  // namespace kpack
