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
#include "bundle/trailer.hpp"
#include "gpu/needs.hpp"

namespace kpack {

struct Suite {
  std::string id;
  std::string path;  // "" for a command that starts with a program of the host's: its interpreter.
  std::string framework;
  Strings interpreter;  // For a script, the words after "#!".
  GpuNeed gpu;
  Strings host_libraries;  // The names of the host needs without which it cannot start.
  SuiteSetup setup;
  std::string declared_by;  // The title of the build system that declared the test, if any did.

  // Whether the target's Python runs the suite. A disabled test may have no program at all.
  [[nodiscard]] bool uses_host_python() const {
    return path.empty() && interpreter.empty() && !setup.disabled;
  }
};

// What a program gets when it asks ld.so for a name.
struct Binding {
  enum class Group {
    ordinary,     // Always ours, unless it has a version and the host's is newer.
    glibc,        // Part of glibc, and needed to start.
    glibc_spare,  // Part of glibc that only the driver or dlopen may ask for.
    site,         // MPI or the like. Ours only if the host lacks some such library of its family.
    site_part,    // Loaded only for the sake of those, and ours only if one of them is.
  };
  enum class Match {
    always,     // Whatever LD_LIBRARY_PATH says, as for what DT_RPATH found.
    by_search,  // Unless a test has put another file of that name on LD_LIBRARY_PATH.
    ending,     // The name is the end of a path at which there is no file.
  };
  std::string name;
  std::string path;
  Group group = Group::ordinary;
  std::string version;
  Match match = Match::always;
  std::string requester;  // If there is one, this holds only when that file asks.
  Strings families;       // For the last two groups.

  bool operator==(const Binding&) const = default;
};

// All that a dynamic program loads. Programs that load the same share one.
struct LibrarySet {
  std::string loader;  // The ld.so.
  std::string glibc_version;
  std::vector<Binding> bindings;
  std::string sanitizer;        // The name of a runtime that must be loaded first.
  bool uses_locales = false;    // Whether it needs the preloaded library.
  std::string gconv;            // The folder of iconv's modules.
  std::uint64_t tls_bytes = 0;  // The thread-local storage of the libraries loaded at the start.

  bool operator==(const LibrarySet&) const = default;
};

struct HostNeed {
  enum class Kind { driver, library, interpreter, toolkit };
  Kind kind = Kind::library;
  std::string name;
  std::string needed_by;
  std::string oldest_version;  // Of a library, if any is known to be too old.
};

struct PythonFacts {
  std::string version;  // Of the one that packed. "" if no test uses Python.
  bool is_hosts = false;
  bool scripts_on_path = false;    // The tests name a console script.
  Strings distributions;           // Each with its version.
  Strings host_modules;            // What the target must supply.
  std::string oldest_for_carried;  // The oldest Python on which the packed pytest runs.
  Strings scripts;                 // Sorted. Their first lines are to name the packed interpreter.
  std::string root_name;           // That which KPACK_ROOT's folder had.

  // These are for the packer alone, and are not recorded.
  std::string executable;
  Strings also_scripts;  // Test files of pytest's that run as programs too.

  [[nodiscard]] bool is_embedded() const { return !version.empty() && !is_hosts; }
  [[nodiscard]] bool drives(const std::string& entry) const {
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
  std::map<std::string, std::string> environment;
  GpuFacts gpu;

  std::string name;
  std::string version;
  PathMap paths;
  std::map<std::string, Strings> profiles;  // Flags for a run.
  std::string default_profile;
  PythonFacts python;
  std::vector<Omission> omissions;  // Sorted by path.
  std::string compression;  // The library's version and the level, which decide a frame's bytes.
};

std::string_view to_string(HostNeed::Kind kind);

std::string encode_manifest(const Manifest& manifest);
// `version` is the format version of the bundle that the text came from.
Manifest decode_manifest(std::string_view text, std::uint32_t version = format_version);

}  // namespace kpack
