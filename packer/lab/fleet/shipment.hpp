// What every host is sent, checked before any is contacted.
#pragma once

#include <string>

#include "bundle/bundle.hpp"
#include "lab/fleet/fleet.hpp"

namespace kpack {

struct Shipment {
  // Throws Fault::usage for options that cannot work on another machine.
  explicit Shipment(const FleetOptions& options);

  // A line of shell with no single quote, so that any login shell can pass it to sh. It greets, is
  // told how many bytes of the bundle follow, and starts it. `task` is a number from 0, or a
  // variable that holds one.
  [[nodiscard]] std::string script(const std::string& token, const std::string& task) const;
  // The name by which that script keeps the bundle, from the home folder.
  [[nodiscard]] std::string own_path(const std::string& token, const std::string& task) const;

  Bundle bundle;
  std::string folder;
  std::string path;     // On the host.
  std::string request;  // The user's arguments and the files that they name, encoded.
  bool splits;
};

constexpr std::string_view greeting = "kpack-here";  // And then CPU, STATE, TASKS and NAME.
constexpr std::string_view ready = "kpack-ready";

// From --hosts and --hosts-file. Throws Fault::usage.
Strings host_names(const FleetOptions& options);

// With `_` for each character that could mean something in a path or to a shell.
std::string safe_name(std::string_view name);

}  // namespace kpack
