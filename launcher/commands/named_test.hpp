// Finds the one test that an id names, for --debugger and --exec, and builds the test's command.
#pragma once

#include <optional>
#include <string>

#include "bundle/manifest.hpp"
#include "frameworks/framework.hpp"
#include "prepare/unpacked.hpp"

namespace kpack {

struct NamedTest {
  const Suite* suite = nullptr;
  std::optional<Case> only_case;  // Without one, the whole suite is meant.
};

// Whether `word` is the id of a test, or has the form of a case's id in one of the suites. A pytest
// suite's own id does not count, since that is also the name of a folder or of the host's pytest.
bool looks_like_id(const std::string& word, const Manifest& manifest);

// Asks a suite for its cases if it must. Throws Fault::usage unless `id` names exactly one test or
// suite.
NamedTest find_named_test(const std::string& id, const Manifest& manifest, const Unpacked& unpacked,
                          const TimeLimits& limits);

// Returns the command that runs `test` on its framework's ordinary console. `wrapper` comes first,
// and then the suite's own wrapper. If `wrapper` is nullopt, both are left out.
Command command_for(const NamedTest& test, const Manifest& manifest, const Unpacked& unpacked,
                    const std::optional<Strings>& wrapper);

// Returns the command that runs the framework of `suite` as it runs in place, with the user's
// `arguments`. The framework must have CommandLineHooks.
Command framework_command(const Suite& suite, const Strings& arguments, const Manifest& manifest,
                          const Unpacked& unpacked, const Strings& wrapper);

}  // namespace kpack
