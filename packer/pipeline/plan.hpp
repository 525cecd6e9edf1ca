#pragma once

#include <string>

#include "bundle/writer.hpp"
#include "model/own_files.hpp"
#include "sources/pack_options.hpp"

namespace kpack {

struct PlanAndNotes {
  Plan plan;
  Notes notes;
  std::string root;  // The folder that KPACK_ROOT stands for.
  const Cpu* cpu = nullptr;
};

// Decides all that a bundle will hold. It writes no file, and runs no test.
PlanAndNotes make_plan(const PackOptions& typed, const OwnFiles& own);

}  // namespace kpack
