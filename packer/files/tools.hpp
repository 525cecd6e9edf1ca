#pragma once

#include "model/diagnostics.hpp"
#include "model/sources.hpp"
#include "options/options.hpp"

namespace kpack {

// Adds the programs of this machine that the tests need: those that their commands name, those of
// --tool, the shells that run their scripts, and the symbolizer of clang's sanitizers.
void add_tools(const Options& options, const Sources& sources, const Diagnostics& diagnostics,
               FileSet& files);

// Whether the entry is a shell that came as a tool.
bool is_packed_shell(const std::string& entry);

}  // namespace kpack
