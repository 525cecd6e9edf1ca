// Decides which files of a project's source and build trees its tests may need.
//
// No rule can know that, so all is taken but what is of a kind that tests seldom read: code, the
// build's own files, programs that no test runs, and what earlier runs wrote. Even those are taken
// where a command, a script or a program names them.
#pragma once

#include <set>
#include <string>

#include "model/elf_file.hpp"
#include "sources/ctest/ctest_import.hpp"

namespace kpack {

struct TreeFiles {
  std::set<std::string> passed_over;  // Real paths. A folder stands for all in it.
  Strings stale;                      // Those of them that earlier runs wrote.
  Strings unnamed;                    // Those that would have come, had anything named them.
  Strings unbuilt;                    // Code that has changed since the last build.
};

TreeFiles choose_tree_files(const CtestTree& tree, ElfFiles& elf_files);

// Its code, and the build trees in it.
std::set<std::string> all_but_data_in(const std::string& folder);

// Every text of a test's that may hold a path, its program's first.
Strings texts_of(const CtestTest& test);
bool is_code(const std::string& path);

}  // namespace kpack
