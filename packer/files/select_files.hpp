#pragma once

#include "model/diagnostics.hpp"
#include "model/sources.hpp"
#include "options/options.hpp"

namespace kpack {

// The stage that decides which files come: all under the roots that rules.hpp does not leave out,
// with the tools that the tests name and the tests' Python.
FileSet select_files(const Options& options, const Sources& sources,
                     const Diagnostics& diagnostics);

// Only the files of --tests and --data, for discovery to look through.
FileSet preview_files(const Options& options, const Sources& sources);

}  // namespace kpack
