// How a suite is started, judged and ordered, where CTest or kpack.toml has said so. Paths in its
// texts are those of the build machine.
#pragma once

#include <string>
#include <vector>

#include "base/text.hpp"

namespace kpack {

// For a program that is one test.
struct Judging {
  bool exit_77_fails = false;  // Exit code 77 is then no skip.
  bool will_fail = false;
  Strings pass_expressions;
  Strings fail_expressions;
  Strings skip_expressions;
  std::vector<int> skip_codes;

  bool operator==(const Judging&) const = default;
};

// The lists are of suites' ids.
struct Ordering {
  Strings after;      // If they run at all.
  Strings setups;     // It is not started if one of these has failed.
  Strings brings;     // To select it is to select these.
  std::string group;  // Suites of one group go to one shard.
  Strings locks;
  bool serial = false;
  std::size_t processors = 1;

  bool operator==(const Ordering&) const = default;
};

// A GoogleTest case that CTest knows as a test of its own.
struct NamedCase {
  std::string id;
  std::string name;
  Strings labels;
  bool disabled = false;

  bool operator==(const NamedCase&) const = default;
};

struct SuiteSetup {
  Strings arguments;
  std::string folder;     // By default, the program's.
  Strings environment;    // NAME=VALUE.
  Strings modifications;  // NAME=OPERATION:VALUE, as in CTest's ENVIRONMENT_MODIFICATION.
  Strings wrapper;
  Strings required_files;
  Strings labels;
  Strings test_files;  // Of a pytest suite, from KPACK_ROOT.
  double timeout = 0;
  bool disabled = false;
  Judging judging;
  Ordering ordering;
  std::vector<NamedCase> cases;  // If there are any, the suite is just these.

  bool operator==(const SuiteSetup&) const = default;

  // Every text that may contain a path of the build machine. A new field of that kind belongs here.
  [[nodiscard]] Strings texts() const {
    Strings all{folder};
    for (const Strings* list :
         {&arguments, &environment, &modifications, &wrapper, &required_files})
      all.insert(all.end(), list->begin(), list->end());
    return all;
  }
};

}  // namespace kpack
