// The manifest says what the files of a bundle are for. Its paths are those of the index.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "bundle/omission.hpp"
#include "bundle/path_map.hpp"
#include "bundle/suite_setup.hpp"
#include "gpu/needs.hpp"

namespace kpack {

constexpr std::uint32_t format_version = 2;  // The version written. Earlier versions are read too.

// A suite's need for a level of x86-64 above the baseline, or for the host's own MPI.
struct StartNeed {
  // The level, such as "x86-64-v3", or the entry of the packed MPI library that cannot start.
  std::string name;
  std::string needed_by;  // The entry of the program or the library that has the need.
  std::string program;    // The entry of the program that loads `needed_by`.
  // A host that does not meet a certain need is refused. Any other need only causes a warning.
  bool is_certain = false;

  bool operator==(const StartNeed&) const = default;
};

struct Suite {
  std::string id;
  // The suite's program. Empty if the command starts with a host program, which `interpreter`
  // names.
  std::string path;
  std::string framework;
  Strings interpreter;  // For a script, the words after "#!".
  GpuNeed gpu;
  Strings host_libraries;  // The names of the HostNeeds without which the suite cannot start.
  SuiteSetup setup;
  std::string declared_by;  // The title of the build system that declared the test, if any did.
  StartNeed cpu;            // The name is empty if any CPU will do.
  StartNeed mpi;  // The name is empty if the suite loads no MPI, or the packed MPI can start.

  // Whether the target's Python runs the suite. A disabled test may have no program at all.
  [[nodiscard]] bool uses_host_python() const {
    return path.empty() && interpreter.empty() && !setup.disabled;
  }
};

// The packed file that a program gets when it asks ld.so for a library name.
struct Binding {
  enum class Group {
    ordinary,     // The packed copy is used, unless it has a version and the host's is newer.
    glibc,        // Part of glibc, and needed to start.
    glibc_spare,  // Part of glibc that only the driver or dlopen may ask for.
    site,         // MPI or the like. Used only if the host lacks a library of the same family.
    site_part,    // A dependency of `site` libraries, used only if a packed one of those is.
  };
  enum class Match {
    always,     // Applies whatever LD_LIBRARY_PATH says, as a library found by DT_RPATH does.
    by_search,  // Applies unless a test has put another file of that name on LD_LIBRARY_PATH.
    ending,     // Applies to a path that ends with the name, if no file is at that path.
  };
  std::string name;
  std::string path;
  Group group = Group::ordinary;
  std::string version;
  Match match = Match::always;
  std::string requester;    // If set, the binding applies only to requests from this file.
  Strings families;         // The library families of a `site` or `site_part` binding.
  std::string abi_version;  // For libstdc++, its newest CXXABI version.

  bool operator==(const Binding&) const = default;
};

// The libraries that a dynamic program loads. Programs that load the same libraries share a set.
struct LibrarySet {
  std::string loader;  // The ld.so.
  std::string glibc_version;
  std::vector<Binding> bindings;
  std::string sanitizer;        // The name of a runtime that must be loaded first.
  bool uses_locales = false;    // Whether the program needs layout::preload.
  std::string gconv;            // The folder of iconv's modules.
  std::uint64_t tls_bytes = 0;  // The thread-local storage of the libraries loaded at the start.
  std::uint64_t tls_alignment = 0;      // What that storage needs, if ld.so's own is too little.
  bool needs_executable_stack = false;  // One of the libraries asks for it.
  bool looks_up_users = false;          // The program may need the host's NSS modules.
  // The libraries that dlopen could find in place and that are not packed: their paths, by name.
  std::map<std::string, std::string> left_out;

  bool operator==(const LibrarySet&) const = default;
};

struct HostNeed {
  enum class Kind { driver, library, interpreter, toolkit };
  Kind kind = Kind::library;
  std::string name;
  std::string needed_by;
  std::string oldest_version;  // The oldest version of a library that will do, if that is known.
};

// A library that a packed GPU library may open, and that is not packed.
struct UnpackedLibrary {
  std::string name;    // A file's name, or a glob if the name is put together at run time.
  std::string holder;  // The file name of the GPU library.
  std::string reason;  // Completes "it is not packed: ...".

  bool operator==(const UnpackedLibrary&) const = default;
};

struct PythonFacts {
  std::string version;  // The version of the build machine's Python. Empty if no test uses Python.
  // Whether the tests run on the target's Python rather than on a packed interpreter.
  bool is_hosts = false;
  bool scripts_on_path = false;    // The tests name a console script.
  Strings distributions;           // The packed distributions, each with its version.
  Strings host_modules;            // The modules that the target must supply.
  std::string oldest_for_carried;  // The oldest Python on which the packed test runner works.
  // The scripts whose "#!" line is rewritten to name the packed interpreter. Sorted.
  Strings scripts;
  std::string root_name;  // The name of the root directory on the build machine.
  Strings variables;      // Globs for the caller's variables that the packed interpreter ignores.
  Strings coverage_outputs;  // The paths that coverage's settings give to its data and reports.
  bool is_first_on_path = false;  // In place, `python` or `python3` on PATH was this interpreter.
  Strings added_flags;            // Those that the suites' settings add to the command line.
  Strings options;  // The long options that the tests' conftest.py files and plugins declare.
  // The variables that name a compile cache which would otherwise lie beside the sources, or which
  // judges its sources by their times. Each bundle gets a folder of its own for these.
  Strings cache_variables;
  // The programs that the imported packages may start in order to compile, and that are not packed,
  // each with the feature that needs it.
  std::map<std::string, std::string> unpacked_compilers;
  // For the target's Python: each extension module of the tests, and the versions of Python, such
  // as "3.11", that it was built for.
  std::map<std::string, Strings> extension_versions;

  [[nodiscard]] bool is_embedded() const { return !version.empty() && !is_hosts; }
  // Whether the packed interpreter runs that script.
  [[nodiscard]] bool runs_script(const std::string& entry) const {
    return std::ranges::binary_search(scripts, entry);
  }
};

struct Manifest {
  std::string kpack_version;
  std::string machine;
  std::vector<Suite> suites;
  Strings helpers;
  std::vector<LibrarySet> library_sets;
  std::map<std::string, std::size_t> programs;  // Each dynamic program, and its library set.
  std::vector<HostNeed> host_needs;
  std::vector<UnpackedLibrary> unpacked_libraries;  // Only `kpack why` reads these.
  std::map<std::string, std::string> environment;
  std::map<std::string, std::string> default_environment;  // For what the caller has not set.
  GpuFacts gpu;

  std::string name;
  std::string version;
  // The flags that narrowed the pack to a part of the tests, such as "-k gemm". Empty for all.
  std::string part;
  PathMap paths;
  std::map<std::string, Strings> profiles;  // The launcher's flags, by profile name.
  std::string default_profile;
  PythonFacts python;
  std::vector<Omission> omissions;  // Sorted by path.
  std::string compression;          // The zstd version and level, which determine a frame's bytes.
};

std::string_view to_string(HostNeed::Kind kind);

std::string encode_manifest(const Manifest& manifest);
// `version` is the format version of the bundle that the text came from.
Manifest decode_manifest(std::string_view text, std::uint32_t version = format_version);

}  // namespace kpack
