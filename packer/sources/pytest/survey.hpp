// Finds what among the tests needs Python, and asks the chosen interpreter what that must bring.
// The asking is done by the Python code beside this file.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/fd.hpp"
#include "model/file_info.hpp"
#include "model/file_set.hpp"
#include "sources/inputs.hpp"

namespace kpack {

struct PythonSurvey {
  struct Pytest {
    std::string path;  // Of the --tests folder or file.
    SuiteSetup setup;
  };

  PythonFacts facts;
  std::string root;                   // KPACK_ROOT must hold this folder.
  Strings local;                      // More to lie among the tests.
  std::set<std::string> passed_over;  // Within that.
  std::vector<Pytest> suites;
  Strings platforms;  // Of the GPUs that the host's modules use.
  Strings warnings;

  // By entry.
  std::map<std::string, std::string> files;  // Their sources.
  std::map<std::string, std::string> links;  // The entries that they lead to.
  std::map<std::string, std::string_view> generated;
  std::shared_ptr<const MappedFile> generated_bytes;
};

// Empty if nothing needs Python. `archive` is the zip of our Python code.
std::optional<PythonSurvey> survey_python(const PackOptions& options, const Inputs& inputs,
                                          const FileSet& contents,
                                          const std::map<std::string, FileInfo>& facts,
                                          std::string_view archive, Notes& notes);

}  // namespace kpack
