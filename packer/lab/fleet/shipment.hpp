// What `kpack run` sends to every host. It is checked before any host is contacted.
#pragma once

#include <string>

#include "bundle/bundle.hpp"
#include "lab/fleet/fleet.hpp"

namespace kpack {

struct Shipment {
  // Throws Fault::usage for options that cannot work on another machine.
  explicit Shipment(const FleetOptions& options);

  // Returns the shell script for a host: one line with no single quote, so that any login shell can
  // pass it to sh. The script prints `greeting`, reads the bundle's size and bytes, prints `ready`
  // and starts the bundle. `task` is a number from 0, or a shell variable with such a number.
  [[nodiscard]] std::string script(const std::string& token, const std::string& task) const;
  // The private path at which that script keeps the bundle, relative to the home folder.
  [[nodiscard]] std::string own_path(const std::string& token, const std::string& task) const;

  Bundle bundle;
  std::string folder;
  std::string path;     // On the host.
  std::string request;  // The user's arguments and the files that they name, encoded.
  bool splits;
};

constexpr std::string_view greeting = "kpack-here";  // Followed by CPU, STATE, TASKS and NAME.
constexpr std::string_view ready = "kpack-ready";

// Returns the hosts of --hosts and --hosts-file. Throws Fault::usage.
Strings host_names(const FleetOptions& options);

// Returns `name` with `_` for each character that could mean something in a path or to a shell.
std::string safe_name(std::string_view name);

}  // namespace kpack
