// What kind of thing a file or a folder is, learnt by reading it.
#pragma once

#include <optional>
#include <string>

#include "base/text.hpp"
#include "bundle/index.hpp"
#include "bundle/omission.hpp"
#include "frameworks/framework.hpp"
#include "model/elf_file.hpp"

namespace kpack {

struct FileInfo {
  EntryKind kind = EntryKind::data;
  const ElfFile* elf = nullptr;          // Set for a program or a library.
  const Framework* framework = nullptr;  // Set for a program of a known test framework.
  Strings interpreter;                   // The words after "#!", for an executable script.
  std::string folder;  // The real folder in which the file's name, or a link to it, was found.
  bool is_bundle = false;
  bool is_private_key = false;
  bool is_object = false;  // An object file for a CPU, or a static archive.
  // A program of the project's that no test names. Its faults must not stop the pack.
  bool is_bystander = false;
  // It came with the Python environment or a toolkit, and no test is known to use it. So its faults
  // get no warning, and its needs are not the tests'.
  bool is_spare = false;
  bool is_own = false;   // It is installed in the Python environment, but the user built it.
  std::string obstacle;  // Why a file that looks as if it should run cannot, and the remedy.
  bool is_broken_script = false;  // Executable, with a #! line that Linux cannot use.

  [[nodiscard]] bool can_run() const { return kind == EntryKind::program || !interpreter.empty(); }
  [[nodiscard]] bool is_python_script() const;
};

// Reads the file at the real path `path`. If `strict`, a broken program or library throws, and a
// program for another CPU is a program. Otherwise both are data.
FileInfo examine_file(const std::string& path, bool strict, const ElfFiles& elf_files);

// The test framework whose marks the file contains, or null.
const Framework* framework_of(const ElfFile& elf);

// Null unless the file is a program for a CPU that a bundle can be for.
const Cpu* cpu_of_program(const std::string& path);

// These four go by the name alone: "run.sh", "bash", "python3.12" and "smoke_test.sh" are examples.
bool has_script_name(const std::string& path);
bool has_shell_name(const std::string& path);
bool has_python_name(const std::string& path);
bool has_test_name(const std::string& path);

// Whether `folder` is the system's or the user's home, and so never a project's alone.
bool is_shared_folder(const std::string& folder);

// The folder in which kpack generates and builds projects.
constexpr const char* generated_folder = "kpack-build";

// Tells, by its name or by a marker file in it, whether a tool keeps `folder` for itself, as git
// keeps .git. The result is the rule for folders of that kind.
std::optional<OmissionRule> tool_folder_kind(const std::string& folder);

// The files below `folder`, sorted, outside hidden folders, linked folders and tools' folders.
Strings plain_files_below(const std::string& folder);

}  // namespace kpack
