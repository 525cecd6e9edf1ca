#pragma once

#include <vector>

#include "lab/fleet/fleet.hpp"
#include "lab/fleet/remote.hpp"

namespace kpack {

struct FleetOutcome {
  std::vector<Remote> remotes;
  int stop_signal = 0;  // The signal that stopped the run, if any.
};

// Runs the shipment on `hosts` through `transport`, which is ssh or srun with the user's options.
// For Slurm, `hosts` has one empty name.
FleetOutcome run_connections(const FleetOptions& options, const Shipment& shipment,
                             const Strings& transport, const Strings& hosts);

}  // namespace kpack
