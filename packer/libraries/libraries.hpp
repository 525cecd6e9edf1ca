#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "bundle/manifest.hpp"
#include "model/diagnostics.hpp"
#include "model/sources.hpp"
#include "options/options.hpp"

namespace kpack {

// What --trace saw the packed programs open. Programs are given by their entries.
struct TracedOpens {
  std::map<std::string, std::set<std::string>> libraries;  // By program.
  std::map<std::string, std::string> files;                // Each with a program that read it.
  std::map<std::string, std::string>
      dependencies;  // The paths of what those libraries need, by name.
};

// The libraries that one program loads, as entries.
struct ProgramLoads {
  Strings at_start;    // With these are the libraries that the program is known to open.
  Strings on_request;  // The --lib files and the plugins.
  Strings from_host;   // The names of the host's libraries without which it cannot start.
};

struct Libraries {
  FileSet files;  // All that the programs load, on top of the selected files.
  std::vector<LibrarySet> sets;
  std::map<std::string, std::size_t> programs;  // Each dynamic program, and the place of its set.
  std::map<std::string, ProgramLoads> loads;    // By program.
  std::vector<HostNeed> host_needs;
  std::set<const ElfFile*> narrowed;  // The libraries of whose companions --arch left some out.
};

// The stage that finds, as ld.so would, every library that a program among `files` can load.
Libraries resolve_libraries(const Options& options, const Sources& sources, const FileSet& files,
                            const TracedOpens& traced, const Diagnostics& diagnostics);

}  // namespace kpack
