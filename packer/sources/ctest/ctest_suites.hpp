// Puts a CTest tree into a bundle: its files, the tools that it names, and its tests as suites.
#pragma once

#include <map>
#include <string>

#include "bundle/manifest.hpp"
#include "files/walker.hpp"
#include "sources/ctest/ctest_import.hpp"

namespace kpack {

// `root` is the folder that becomes KPACK_ROOT. The manifest gets the relocations.
void add_ctest_files(const CtestTree& tree, const std::string& root, Walker& walker,
                     ElfFiles& elf_files, FileSet& contents, Manifest& manifest, Notes& notes);

// Once the frameworks of the programs are known.
void add_ctest_suites(const CtestTree& tree, const std::map<std::string, FileInfo>& facts,
                      const FileSet& contents, Manifest& manifest);

}  // namespace kpack
