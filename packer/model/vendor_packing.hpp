// What only the packer knows about a GPU vendor: how to build its sources, how to read its device
// code, and what its libraries open at run time. gpu/vendor.hpp has the other half.
//
// The rows are in packer/gpu/vendors/. They are declared this low because every stage reads them.
// A field that is marked optional may be left empty or null.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace kpack {

class FileEdits;
class FilePart;
struct CmakeTarget;
struct ElfFile;
struct FoundCode;

using ElfSections = std::map<std::string, FilePart>;  // By name.

// A library that a loose source is linked with if the source includes a certain header.
struct HeaderLibrary {
  const char* header;               // A regular expression.
  const char* find;                 // The CMake commands that find the library.
  const char* target;               // What to link.
  const char* with_main = nullptr;  // What to link instead into a program that has no main().
  const char* backend = nullptr;    // If set, the rule holds only for that backend's targets.
};

// How loose sources are built for the vendor. The functions return CMake commands.
struct Backend {
  std::string name;           // As --backend takes it: "cuda".
  std::string source_suffix;  // ".cu".
  std::string code_suffix;    // The suffix of the files that build_code_file makes.
  std::vector<HeaderLibrary> libraries;
  std::string setup;  // The commands that go at the top of a project in which add_source was used.

  // Adds `source`, whose content is `text`, to `target`. Returns "" for a source that is not this
  // backend's. `object` is an unused file name.
  std::string (*add_source)(const CmakeTarget& target, const std::string& source,
                            const std::string& text, const std::string& object) = nullptr;
  // Builds only the device code of `source` into `file`, for tests that load it as they run.
  std::string (*build_code_file)(const CmakeTarget& target, const std::string& source,
                                 const std::string& file) = nullptr;
  std::string (*set_properties)(const CmakeTarget& target) = nullptr;  // Optional.
};

// Readers of device code. Each adds to `found`, and throws at damage. A reader that returns a bool
// returns false for a format that is not its own.
struct CodeReaders {
  Strings file_names;             // Globs for the names of files that contain only device code.
  std::uint16_t elf_machine = 0;  // The e_machine of an ELF file that is itself device code.
  void (*read_device_elf)(std::string_view elf, FoundCode& found) = nullptr;
  // Reads the code that is embedded in a program or library.
  void (*read_sections)(const ElfSections& sections, FoundCode& found) = nullptr;
  bool (*read_container)(const FilePart& file, FoundCode& found) = nullptr;
  bool (*read_text)(std::string_view text, FoundCode& found) = nullptr;  // Optional.
  // Optional. Blanks the embedded code that is of no use on any of `architectures`, which may be
  // of any vendor. Code stays if that is in doubt.
  void (*prune_sections)(const ElfSections& sections, const Strings& architectures,
                         FileEdits& edits) = nullptr;
};

// How to tell that a binary uses the vendor's GPUs, and which toolkit built it. All are optional.
// A function returns "" if it cannot tell.
struct BinaryMarks {
  Strings driver_api;      // Globs for the driver's libraries that a program may link directly.
  Strings static_runtime;  // Strings that show a runtime that is linked in.
  Strings opened_runtime;  // Strings that show a runtime that is opened with dlopen.
  Strings static_library;  // Strings that show one of the vendor's large libraries, linked in.
  std::string (*toolkit_of_binary)(const ElfFile& elf) = nullptr;
  std::string (*toolkit_of_library)(const std::string& name, const std::string& version) = nullptr;
  std::string (*toolkit_of_ir)(std::string_view ir_version) = nullptr;
  std::string version_component;  // The component whose version is shown as the toolkit's.
};

// A vendor's library brings the libraries whose names it holds, as libraries/companions.hpp says.
// This exception is for a name that cannot be read from the library, or that needs more care.
struct CompanionRule {
  const char* owners;  // The SONAMEs of the libraries that open them, up to ".so".
  // Either a glob for files beside the owner, or a list of names of which one is taken. An @ stands
  // for the owner's major version.
  const char* wanted;
  bool is_required = false;
  // The owner asks for NAME.9.19.0 and NAME.9.19 before NAME.9, so those names must lead to the
  // packed file too. Otherwise a file of the host's could answer.
  bool tries_full_version = false;
};

// The opposite exception: libraries that stay out although a vendor's library holds their names.
struct StayOutRule {
  const char* names;   // Globs for the names up to ".so", separated by spaces.
  const char* reason;  // `kpack why` shows this text after "is not packed: ".
};

// The headers that kernels may include when a program compiles them as it runs.
struct KernelHeaders {
  std::string function;  // A program that compiles kernels calls this function.
  std::string marker;    // A header that every installation has in its include folder.
  Strings in_system;     // Globs for the headers that a distribution puts in /usr/include.
};

// Folders of kernels or tuning data that a library reads from beside itself.
struct SideFileRule {
  const char* owner;    // A glob for the library's SONAME.
  const char* folders;  // Globs, relative to the library's folder.
  // The variable that names another place for the files. If it is null, the files are optional.
  const char* variable = nullptr;
};

// Where a binary looks for archives that its device code was moved to. Both globs are relative to
// the binary's folder.
struct CodeArchive {
  std::string named;    // What the binary names.
  std::string to_pack;  // What must be packed for it.
};

// How to have a compiler print the commands that it would run, the same way each time.
struct DryRun {
  Strings arguments;
  Strings marks;        // A line that starts with one goes on with the compiler, or its folder.
  Strings other_names;  // The compiler's names in that folder, if its wrapper has another.
};

// The parts of a toolkit's installation that code which compiles at run time uses. The globs for
// files are relative to the installation.
struct CompilerKit {
  std::string compiler;      // The program in bin/.
  DryRun dry_run;            // Finds that program behind a wrapper.
  Strings variables;         // They name the installation.
  std::string usual_folder;  // Where it is if neither they nor the compiler on PATH say.
  std::string marker;        // A file that every installation has.
  Strings run_time_files;    // The headers and the libraries that compile in a test's process.
  Strings compiler_files;    // What the compiler needs besides.
  // Globs for the Python distributions that use `run_time_files`, and for those among them that
  // open any library of the installation by a name in their Python code.
  Strings run_time_users;
  Strings library_users;
  Strings run_time_modules;  // Modules that use `run_time_files`, in distributions that need not.
};

struct VendorPacking {
  std::string platform;      // The same as in the Vendor.
  std::string wheel_suffix;  // Goes before the toolkit's major version in a wheel's name: "_cu".
  Strings tools;             // Globs for the programs that are left to the target.
  std::string install_glob;  // Matches the path of a toolkit's installation.
  // The Python modules that need the vendor's GPU. One that is left to the target has no packed
  // library to show that need.
  Strings python_modules;
  // Optional. The starts of the names of the Python distributions that load libraries from any
  // installed wheel of Toolkit::wheel_package, without always requiring it.
  Strings wheel_users;
  // Optional. The folder in which an installation has a prefix for each CPU.
  std::string cpu_prefixes;
  // The libraries come only as binaries, so a copy among the tests cannot be the user's own build.
  bool is_closed_source = false;

  CompilerKit kit;               // Optional.
  KernelHeaders kernel_headers;  // Optional.
  Backend backend;
  CodeReaders readers;
  BinaryMarks marks;
  std::vector<CompanionRule> companions;
  std::vector<StayOutRule> stay_out;
  std::vector<SideFileRule> side_files;
  std::vector<CodeArchive> (*code_archives)(const ElfSections& sections) = nullptr;  // Optional.
};

// The rows are in the order of vendors().
const std::vector<VendorPacking>& vendor_packings();

// Builds GPU sources as plain C++.
constexpr const char* cpu_backend = "cpu";
// Returns each vendor's backend, and then cpu_backend. The first is the default.
const Strings& backend_names();
// Returns the backend that the suffixes of `sources` call for, or cpu_backend.
std::string backend_for(const Strings& sources);
bool is_gpu_source(const std::string& path);

// Says whether `name` has a suffix of compiled device code, such as .cubin or .spv.
bool has_device_code_name(const std::string& name);
// Says whether an ELF file with this e_machine is device code.
bool is_gpu_machine(std::uint16_t machine);
// Says whether a program with this file name is a vendor's tool, which is left to the target.
bool is_vendor_tool(const std::string& name);
// Says whether `folder` looks like a toolkit's installation, or a folder inside one.
bool is_toolkit_folder(const std::string& folder);
// Says whether `soname` is a toolkit library that users cannot build themselves.
bool is_closed_source_library(const std::string& soname);

}  // namespace kpack
