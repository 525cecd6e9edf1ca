// Finds what among the tests needs Python, and asks the chosen interpreter what that must bring.
// The asking is done by the Python code beside this file.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/fd.hpp"
#include "sources/test_source.hpp"

namespace kpack {

struct PythonSurvey {
  struct Pytest {
    std::string path;  // Of the --tests folder or file.
    SuiteSetup setup;
  };

  PythonFacts facts;
  std::string executable;
  Strings also_scripts;               // The entries of test files that run as programs too.
  std::string root;                   // KPACK_ROOT must hold this folder.
  Strings local;                      // The project's own modules and packages that are imported.
  std::set<std::string> passed_over;  // What lies within those, and is no part of them.
  std::vector<Pytest> suites;
  Strings platforms;  // The kinds of GPU that the target's modules use.
  Strings warnings;

  // By entry.
  std::map<std::string, std::string> files;  // Each file's path on the build machine.
  std::map<std::string, std::string> links;  // The entry that each link leads to.
  std::map<std::string, std::string_view> generated;
  std::shared_ptr<const MappedFile> generated_bytes;
};

// Whether pytest takes a file of that name for its own, unless it is told otherwise.
bool has_pytest_name(const std::string& path);

// Empty if neither the preview's files nor the tests found so far need Python.
std::optional<PythonSurvey> survey_python(const Discovery& discovery);

}  // namespace kpack
