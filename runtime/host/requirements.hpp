// What a suite takes from the host apart from devices: interpreters and libraries.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "bundle/manifest.hpp"
#include "host/host.hpp"

namespace kpack {

struct LibraryChoice {
  bool host_glibc = false;
  std::string needed_by;  // The host's library for whose sake the host's glibc is used.
  // Maps the path of each packed library that is replaced to the host's file, or to "" where ld.so
  // is left to search.
  std::map<std::string, std::string> from_host;
};

// Chooses between the packed and the host's glibc, libstdc++ and libgcc_s.
//
// The packed libraries are part of what was tested: another libm gives other last digits. So the
// host's is used only if it is newer, and a library that the host supplies needs it. Site
// libraries, such as MPI, come from the host wherever it has them.
LibraryChoice choose_libraries(const LibrarySet& set, const Host& host);

// Returns a line for each glibc that the bundle's programs run on, which says why.
Strings describe_libc(const Manifest& manifest, const Host& host);

// Returns the program that a script's "#!" line asks for: python3 for "/usr/bin/env python3".
std::string interpreter_name(const Strings& interpreter);

// Whether the bundle has `program`, which is a path of the build machine or a name on PATH.
bool is_packed_program(const std::string& program, const PathMap& paths);

// Returns why `suite` cannot start: the host lacks its interpreter or a toolkit library.
std::optional<Diagnostic> find_obstacle(const Suite& suite, const Manifest& manifest,
                                        const Host& host, const Environment& environment);
// Returns a diagnostic for each driver library or --host-lib library that the host lacks.
std::vector<Diagnostic> missing_host_libraries(const Suite& suite, const Manifest& manifest,
                                               const Host& host);

struct LibrarySource {
  std::string name;
  std::string path;  // "" if the host has none.
  std::string version;
  bool has_fallback = false;  // The bundle has a copy for a host that has none.
};

// Returns the source of every library that the host must or may supply.
std::vector<LibrarySource> library_sources(const Manifest& manifest, const Host& host);

}  // namespace kpack
