#pragma once

#include <string_view>

#include "bundle/writer.hpp"
#include "collect/pack_options.hpp"

namespace kpack {

struct LoaderParts {
  std::string_view shim;
  std::string_view audit_module;
  std::string_view preload;
  std::string_view probe;
  std::string_view redirector;
  std::string_view python;  // A zip file.
};

struct PlanAndNotes {
  Plan plan;
  Notes notes;
  std::string root;  // The folder that KPACK_ROOT stands for.
};

// Decides all that a bundle will hold. It writes no file, and runs no test.
PlanAndNotes make_plan(const PackOptions& typed, const LoaderParts& loader);

}  // namespace kpack
