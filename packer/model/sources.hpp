// What discovery found: the tests, and where their files are. Every later stage starts from this.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "bundle/path_map.hpp"
#include "model/file_set.hpp"
#include "model/test_spec.hpp"

namespace kpack {

// A file or a folder whose contents come into the bundle, except for what a rule leaves out.
struct Root {
  enum class Kind {
    tests,
    data,
    kernels,
    source_tree,
    build_tree,
    imported,  // A module or a package of the project's own, which the tests import.
  };

  Kind kind = Kind::tests;
  std::string path;        // As the user typed it, if the user did.
  std::string location;    // An absolute path, whose way from Sources::top is the root's place.
  BundlePath fixed_place;  // If this is set, the location does not count.
  Strings spellings;       // The absolute paths by which programs and scripts may know the root.
  bool has_only_tests = false;  // kpack built the folder, and every program in it is a test.
  bool has_sources = false;     // What git ignores there stays out.

  // A build system sets these two: which files are its own, and which file declares tests.
  std::function<bool(const std::string& path)> is_state;
  std::string declarations;
  // For a build among the sources: what the build makes or uses, which comes though git ignores it.
  std::function<bool(const std::string& path)> is_built;

  [[nodiscard]] bool is_tree() const {
    return kind == Kind::source_tree || kind == Kind::build_tree;
  }
};

// A program outside the roots that a test's command names.
struct Tool {
  std::string path;  // Real.
  BundlePath entry;
  Strings folders;  // Read-only data that the tool finds from its own path, such as its modules.
  std::string only_if_named;  // If set, the tool comes only if a generated script contains this.
};

// A path in someone's working folder, to which an editable install, PYTHONPATH or a link leads.
struct PythonOutsider {
  std::string path;
  std::string seen_at;  // Its path for the tests, below layout::python_alias.
  std::string package;  // The folder that it is packed with, or "" if it is not packed.
};

struct Sources {
  std::string top;  // The folder that becomes KPACK_ROOT.
  std::vector<Root> roots;
  std::vector<TestSpec> tests;
  std::vector<Tool> tools;
  PathMap aliases;  // For the programs outside the roots: the tools, and the packed Python.
  std::shared_ptr<const ElfFiles> elf_files;  // Also tells the bundle's CPU and sysroot.
  std::string name;
  std::string version;
  std::string part;        // See Manifest::part.
  Strings source_folders;  // Of the loose sources that were built, for --check to hide.

  // The remaining members describe the tests that Python runs.
  PythonFacts python;
  FileSet python_files;
  std::vector<PythonOutsider> python_outsiders;
  std::string python_prefix;               // The environment's folder.
  std::set<std::string> imports;           // The modules that the tests seem to import.
  std::set<std::string> packed_modules;    // The top-level modules of the packed distributions.
  std::set<std::string> excluded_modules;  // The values of --exclude that named some.
  std::set<std::string> claimed;           // The entries of their folders and files.
  std::set<std::string> not_imported;      // Real paths within the imported roots.
  std::map<std::string, std::string> in_place;  // What stands for an entry in a run in place.

  // The entry of an absolute path: below KPACK_ROOT by its way from the top, or else by its name.
  [[nodiscard]] BundlePath entry_of(const std::string& location) const;
  [[nodiscard]] BundlePath place_of(const Root& root) const;
  // Every root and every alias.
  [[nodiscard]] PathMap known_paths() const;
  // Fills in ${KPACK_ROOT} as it is on the build machine.
  [[nodiscard]] std::string with_top(const std::string& text) const;
};

}  // namespace kpack
