// How a suite is started, judged and ordered, as its build system or kpack.toml declares. Paths in
// these fields are paths of the build machine.
#pragma once

#include <string>
#include <vector>

#include "base/text.hpp"

namespace kpack {

// A test with this label measures speed, so no other test shares its GPU.
constexpr const char* benchmark_label = "benchmark";

// How to decide the outcome of a program that is a single test.
struct Judging {
  bool exit_77_fails = false;  // Exit code 77 is a failure rather than a skip.
  bool will_fail = false;
  Strings pass_expressions;
  Strings fail_expressions;
  Strings skip_expressions;
  std::vector<int> skip_codes;
  Strings options;  // Words that only the suite's own adapter knows.

  bool operator==(const Judging&) const = default;
};

// When a suite may run, relative to other suites. The first three lists hold suite ids.
struct Ordering {
  Strings after;      // This suite starts after these suites, if they are in the run.
  Strings setups;     // This suite is not started if one of these suites has failed.
  Strings brings;     // Selecting this suite also selects these suites.
  std::string group;  // Suites of one group go to one shard.
  // The suite only sets up or cleans up for others, and runs in each shard that needs it.
  bool is_fixture = false;
  Strings locks;
  bool serial = false;
  std::size_t processors = 1;

  bool operator==(const Ordering&) const = default;
};

// What the reports are to show with each result of a suite.
struct Reporting {
  Strings measurements;  // NAME=VALUE.
  Strings attached;      // Paths of files.
  Strings attached_on_failure;

  bool operator==(const Reporting&) const = default;
};

// A case of a test program that the build system declares as a test of its own.
struct NamedCase {
  std::string id;
  std::string name;
  Strings labels;
  bool disabled = false;

  bool operator==(const NamedCase&) const = default;
};

// The expressions of `kpack bundle -k` and `-m`, for a suite whose cases only the target can list.
struct CaseChoice {
  std::string keywords;
  std::string labels;

  [[nodiscard]] bool empty() const { return keywords.empty() && labels.empty(); }
  bool operator==(const CaseChoice&) const = default;
};

struct SuiteSetup {
  Strings arguments;
  std::string folder;     // The working directory. By default, the program's folder.
  Strings environment;    // NAME=VALUE.
  Strings modifications;  // NAME=OPERATION:VALUE, such as PATH=path_list_append:/opt/bin.
  Strings wrapper;
  Strings required_files;
  Strings labels;
  Strings test_files;  // The files of an interpreted suite, relative to KPACK_ROOT.
  double timeout = 0;
  bool disabled = false;
  Judging judging;
  Ordering ordering;
  Reporting reporting;
  std::vector<NamedCase> cases;  // If not empty, the suite consists of only these cases.
  CaseChoice part;               // The suite consists of only the cases that match.

  bool operator==(const SuiteSetup&) const = default;

  // Every text through which the test may get a path of the build machine. A new field of that kind
  // belongs here.
  [[nodiscard]] Strings texts() const {
    Strings all{folder};
    for (const Strings* list :
         {&arguments, &environment, &modifications, &wrapper, &required_files})
      all.insert(all.end(), list->begin(), list->end());
    return all;
  }
};

}  // namespace kpack
