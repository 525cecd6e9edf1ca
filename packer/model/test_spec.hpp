#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "bundle/manifest.hpp"

namespace kpack {

// A test as its source describes it, before any library is known.
struct TestSpec {
  Suite suite;          // The framework is "" where the program's contents must tell.
  std::string program;  // On the build machine. A disabled test may have none.
  // The test is only an executable in a --tests folder, and may yet prove to be a helper.
  bool is_candidate = false;
  std::string platform;        // From kpack.toml. It replaces those that the files show.
  std::string scripts_folder;  // An entry. Python files below it may start packed programs.
  // A file that the test needs and that the build has not made. Unless the test is left out, as by
  // --target or -k, the pack is refused.
  std::string unbuilt;
  std::string how_to_build;  // The hint for that refusal, if the source has a better one.
  // Why no bundle can run the test, which then counts as unbuilt and is refused with this error.
  std::optional<Error> obstacle;
  // The test stands for others, whose names and labels are known only once it is built.
  bool hides_tests = false;
  bool is_outside_part = false;  // -k or -m has left out this candidate.
  Strings settings;              // The places in kpack.toml of the [[suite]] tables that apply.
};

// The tests that a bundle will run, and what they need from the target.
struct Suites {
  std::vector<TestSpec> tests;
  Strings helpers;  // The ids of the executables that are not tests.
  std::vector<HostNeed> interpreters;
  PythonFacts python;
};

}  // namespace kpack
