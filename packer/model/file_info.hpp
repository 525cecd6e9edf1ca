// What kind of thing a file among the tests is, learnt by reading it.
#pragma once

#include <string>

#include "base/text.hpp"
#include "bundle/index.hpp"
#include "frameworks/framework.hpp"
#include "model/elf_file.hpp"

namespace kpack {

struct FileInfo {
  EntryKind kind = EntryKind::data;
  const ElfFile* elf = nullptr;          // For a program or a library.
  const Framework* framework = nullptr;  // For a program of a known one.
  Strings interpreter;                   // For an executable script.
  std::string folder;  // The real folder in which its name, or a link to it, was found.
  bool is_bundle = false;
  std::string obstacle;  // Why a file that looks as if it should run cannot, and the remedy.
  bool is_broken_script = false;  // Executable, with a #! line that Linux cannot use.

  [[nodiscard]] bool can_run() const { return kind == EntryKind::program || !interpreter.empty(); }
};

// By its name alone, as for one that is given to its interpreter.
bool is_script(const std::string& path);

// By the marks that the file holds, or null.
const Framework* framework_of(const ElfFile& elf);

// Null for a file that is no program for a CPU that a bundle can be for.
const Cpu* cpu_of_program(const std::string& path);

// If `strict`, a broken program or library throws, and a program for another CPU is a program.
// Otherwise both are data.
FileInfo examine_file(const std::string& path, bool strict, ElfFiles& elf_files);

}  // namespace kpack
