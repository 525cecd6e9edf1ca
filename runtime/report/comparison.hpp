// Compares the machines on which a test fails with those on which it passes.
#pragma once

#include <string>
#include <vector>

#include "report/results.hpp"

namespace kpack {

// A fact, such as the driver's version, whose values on the failing machines are not the same as on
// the passing machines.
struct Difference {
  std::string fact;
  Strings failing;
  Strings passing;
  bool separates = false;  // No failing machine shares a value with a passing machine.
};

// Tests that all fail on the same machines, and all pass on the same other machines.
struct Comparison {
  std::vector<Texts::Id> tests;
  Strings fails_on;  // The labels of the runs.
  Strings passes_on;
  std::vector<Difference> differences;  // Those that separate come first.
  std::string pattern;                  // Such as "only on sm_90, driver 580.65". It may be empty.
};

// Returns a comparison for every test that fails in some runs and passes in others. Those with the
// most tests come first.
std::vector<Comparison> compare_machines(const Results& all);

}  // namespace kpack
