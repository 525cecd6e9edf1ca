// Asks GNU make about one folder of an Automake build tree. Make alone knows what conditionals,
// included files and target-specific variables come to, so no Makefile is parsed here.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/environment.hpp"
#include "base/text.hpp"

namespace kpack {

// How `make check` starts one test. The last four members are text for the shell.
struct TestRecipe {
  std::string name;  // As in TESTS.
  std::string log;   // Empty in the serial harness, which has no driver either.
  bool has_hard_errors = false;
  Strings expected_failures;
  Environment exported;  // The variables that make adds or changes.
  std::string setup;     // AM_TESTS_ENVIRONMENT and TESTS_ENVIRONMENT.
  std::string driver;
  std::string driver_flags;
  std::string compiler;  // LOG_COMPILER with its flags.
  std::string redirections;
};

struct MakeRule {
  Strings prerequisites;
  Strings order_only;
  Strings recipe;  // Its lines, in which nothing is expanded.
  bool is_target = false;
};

struct Makefile {
  // Reads the variables and the rules of `folder`, without running any recipe. `environment` and
  // `arguments` are those that the make of the folder above would pass on.
  static Makefile read(const std::string& folder, const Environment& environment,
                       const Strings& arguments);
  // Expands the recipes of the tests by a dry run, and fills in the last three members.
  void expand_recipes();

  [[nodiscard]] bool is_automakes() const { return rules.contains("check-am"); }
  [[nodiscard]] bool is_serial() const { return value("TEST_SUITE_LOG").empty(); }
  [[nodiscard]] bool is_phony(const std::string& target) const;
  // The value of one of the variables that makefile.cpp lists.
  [[nodiscard]] std::string value(const std::string& variable) const;
  [[nodiscard]] Strings list(const std::string& variable) const { return words(value(variable)); }
  // The rule for `target`, or an empty rule.
  [[nodiscard]] const MakeRule& rule(const std::string& target) const;
  // The absolute path of the file `name`: among the sources if it is only there, and else here.
  [[nodiscard]] std::string locate(const std::string& name) const;

  std::string folder;  // Real.
  Environment environment;
  Strings arguments;
  std::map<std::string, std::string> values;
  std::map<std::string, MakeRule> rules;  // For every file that the Makefile names.

  std::vector<TestRecipe> tests;
  Strings own_rules;  // The logs that the project makes by rules of its own.
  Environment environment_below;
};

// The path of the file that make would read in `folder`, or "".
std::string makefile_in(const std::string& folder);

}  // namespace kpack
