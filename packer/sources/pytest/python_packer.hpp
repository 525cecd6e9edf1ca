// Puts what a survey of Python has found into a bundle.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "files/walker.hpp"
#include "libraries/search.hpp"
#include "sources/pytest/survey.hpp"

namespace kpack {

class PythonPacker {
 public:
  PythonPacker(const PythonSurvey& survey, const PackOptions& options, const Inputs& inputs,
               FileSet& contents, Manifest& manifest);

  // The programs, which are the interpreter and any beside it, are added to the facts.
  void add_files(std::map<std::string, FileInfo>& facts, ElfFiles& elf_files, Notes& notes);
  // The extension modules and libraries that the interpreter may open.
  [[nodiscard]] const std::vector<Loaded>& plugins() const { return plugins_; }
  // Once the libraries are known, and before the other suites are chosen.
  void add_suites();

 private:
  void add_file(const std::string& entry, const std::string& source,
                std::map<std::string, FileInfo>& facts, ElfFiles& elf_files);
  void take_over_commands();
  void list_libraries();

  const PythonSurvey& survey_;
  const PackOptions& options_;
  const Inputs& inputs_;
  FileSet& contents_;
  Manifest& manifest_;
  std::vector<Loaded> plugins_;
};

}  // namespace kpack
