// What kpack carries as bytes, to put into bundles.
#pragma once

#include <map>
#include <string_view>

#include "elf/cpu.hpp"

namespace kpack {

struct OwnPrograms {
  std::string_view launcher;
  std::string_view shim;
  std::string_view audit_module;
  std::string_view preload;
  std::string_view probe;
  std::string_view redirector;
  std::string_view starter;
};

struct OwnFiles {
  std::map<const Cpu*, OwnPrograms> programs;  // For each CPU that there was a compiler for.
  std::string_view python;                     // A zip file.
  std::string_view notices;                    // Of what is linked into those programs.
};

}  // namespace kpack
