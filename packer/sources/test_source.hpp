// The seam for build systems, and for frameworks that bring their own kind of test. To add one,
// write a TestSource and name it in discover.cpp.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "model/diagnostics.hpp"
#include "model/own_files.hpp"
#include "model/sources.hpp"
#include "options/options.hpp"
#include "sources/cmake/building.hpp"

namespace kpack {

struct Discovery;

class TestSource {
 public:
  explicit TestSource(Discovery& discovery) : discovery_(discovery) {}
  TestSource(const TestSource&) = delete;
  TestSource& operator=(const TestSource&) = delete;
  virtual ~TestSource() = default;

  // Offers a --tests path, as it was typed. If the path is of this source's kind, builds what must
  // be built, adds the roots and returns true. Otherwise the next source is asked.
  virtual bool take(const std::string& /*typed*/) { return false; }
  // Takes what kpack.toml declares for this source, after the paths.
  virtual void take_declared() {}
  // Returns this source's name if it can run tests in `folder` with nothing built, or else "".
  [[nodiscard]] virtual std::string runs_unbuilt(const std::string& /*folder*/) const { return {}; }
  // Adds the tests. By now the bundle's CPU is known, and so is Discovery::preview.
  virtual void add_tests() {}
  // Adjusts the tests once every source has added its own.
  virtual void adjust_tests() {}

 protected:
  Discovery& discovery_;
};

// What the sources share while discover() runs.
struct Discovery {
  // Adds a folder of built tests, or a single test, as a root.
  void add_tests_root(const std::string& typed, bool has_only_tests = false);
  // Adds a project's build tree and its source tree as roots. Both paths are real, and they are the
  // same for a build among the sources. `tree` has the spellings of both, is_state and
  // declarations. The first project gives the bundle its name and version.
  void add_project(const std::string& build, const std::string& source, const Root& tree,
                   const std::string& name, const std::string& version);
  // Notes the programs of the tree `build` that a test runs: see declared_programs.
  void note_programs(const std::string& build, const std::string& program,
                     const Strings& arguments);
  // Adds a root, and moves KPACK_ROOT up until it holds the root's location.
  void add_root(Root root);
  void cover(const std::string& folder);
  void add_data_root(const std::string& argument);
  void add_kernels_root(const std::string& typed);
  // The first answer of any source's runs_unbuilt().
  [[nodiscard]] std::string runs_unbuilt(const std::string& folder) const;
  // The path on the build machine of an entry of the preview that lies among the tests.
  [[nodiscard]] std::string location_of(const std::string& entry) const;

  const Options& options;
  const OwnFiles& own;
  const Diagnostics& diagnostics;
  ProjectBuilder builder{options, diagnostics};
  std::vector<std::unique_ptr<TestSource>> sources;

  Sources found;
  // What declared tests run from their build trees. It tells the CPU.
  std::set<std::string> declared_programs;
  std::string project_folder;  // The folder whose git commit goes into the version, if known.
  FileSet preview;             // The files of --tests and --data, laid out below `preview_top`.
  std::string preview_top;
  Strings built_packages;  // The folders of Python packages that win over any installed copy.
};

// Says whether `folder` has programs or test scripts, outside any build tree within it.
bool has_built_tests(const std::string& folder);

}  // namespace kpack
