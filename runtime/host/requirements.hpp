#pragma once

#include <optional>
#include <vector>
#include "base/diagnostic.hpp"
#include "base/environment.hpp"
#include "bundle/manifest.hpp"
#include "host/host.hpp"

namespace kpack {

// The program that a script's "#!" line asks for: for "/usr/bin/env python3", python3.
std::string interpreter_name(const Strings& interpreter);

// The lack of a script's interpreter, or of a toolkit's library.
std::optional<Diagnostic> find_obstacle(const Suite& suite, const Manifest& manifest,
                                        const Host& host, const Environment& environment);
// Of the driver's, and those of --host-lib.
std::vector<Diagnostic> missing_host_libraries(const Suite& suite, const Manifest& manifest,
                                               const Host& host);

struct LibrarySource {
  std::string name;
  std::string path;  // "" if the host has none.
  std::string version;
  bool has_fallback = false;
};

// Of every library that the host must or may supply.
std::vector<LibrarySource> library_sources(const Manifest& manifest, const Host& host);

}  // namespace kpack
