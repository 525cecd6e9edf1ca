// All the folders that `make check` visits in an Automake build tree, and the tests in them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/diagnostics.hpp"
#include "model/sources.hpp"
#include "sources/automake/makefile.hpp"

namespace kpack {

class AutomakeTree {
 public:
  // Reads the tree whose top is the real path `top`.
  explicit AutomakeTree(std::string top);
  // Also reads `folder`, if it has a Makefile and no SUBDIRS leads there.
  void include(const std::string& folder);

  [[nodiscard]] bool has_folder(const std::string& folder) const;
  // The number of tests that belong to one of `folders`.
  [[nodiscard]] std::size_t count_tests(const Strings& folders) const;
  // What else `make check` runs in `folders`, such as check-local. A recipe needs make and may need
  // a compiler, so each is a test that refuses the pack unless the user leaves it out.
  [[nodiscard]] std::vector<TestSpec> other_recipes(const Strings& folders) const;
  // The tests of `folders`, and those whose logs they need. `is_partly_built` says that only some
  // targets are meant to be built.
  [[nodiscard]] std::vector<TestSpec> tests(const Strings& folders, bool is_partly_built) const;
  // The commands that build what the tests need, or else `targets`. They run no test.
  [[nodiscard]] std::vector<Strings> build_steps(const Strings& targets) const;
  // The libtool wrappers that would start the linker.
  [[nodiscard]] Strings wrappers_to_relink() const;
  // The files that changed after what make makes from them.
  [[nodiscard]] Strings changed_files() const;
  // The spellings of the two trees, and the rules for their files.
  [[nodiscard]] Root root() const;

  std::string top;
  std::string source;  // Real.
  std::string package;
  std::string version;
  bool is_built = false;  // kpack has just built the tree.

 private:
  void read(const std::string& folder, const Environment& environment, const Strings& arguments);

  std::vector<Makefile> makefiles_;  // In the order in which `make check` runs their tests.
  Strings visited_;
};

}  // namespace kpack
