// Runs the tests where they are on the build machine, for --trace and for --check.
#pragma once

#include <map>
#include <string>

#include "bundle/writer.hpp"
#include "frameworks/outcome.hpp"
#include "host/test_command.hpp"
#include "model/sources.hpp"
#include "options/options.hpp"

namespace kpack {

// The tests as they are on the build machine: each entry is at its old path, and nothing is mapped.
// `scratch` is an empty folder that outlives the tests.
TestSite site_in_place(const Options& options, const Sources& sources, const std::string& scratch);

// Runs the suites of `plan` in place, as a bundle would run them. Returns each test's outcome, by
// its id. With `ids`, only those tests run.
std::map<std::string, Outcome> run_in_place(const Options& options, const Sources& sources,
                                            const Plan& plan, const Strings& ids);

}  // namespace kpack
