#pragma once

#include <functional>

#include "model/diagnostics.hpp"
#include "model/own_files.hpp"
#include "model/sources.hpp"
#include "options/options.hpp"

namespace kpack {

// Lists the files of the --tests and --data roots, as the next stage will select them.
using Preview = std::function<FileSet(const Options& options, const Sources& sources)>;

// The stage that decides what each --tests path is, builds what must be built first, and finds the
// tests. It says what it took each path for.
Sources discover(const Options& options, const OwnFiles& own, const Preview& preview,
                 const Diagnostics& diagnostics);

}  // namespace kpack
