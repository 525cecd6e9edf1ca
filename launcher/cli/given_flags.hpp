// The first half of parsing a bundle's command line: sorting its words by flag.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "bundle/manifest.hpp"
#include "run/flags.hpp"

namespace kpack {

// Returns the bundle's manifest, or throws. It is called only when needed, so that --help and
// --cache work in a damaged bundle.
using GetManifest = std::function<const Manifest&()>;

struct GivenFlags {
  // Every flag of the table, with the values that it was given. A bare flag's value is "".
  std::map<const Flag*, Strings> values;
  Strings ids;
  Strings forwarded_flags;  // Unknown flags, for a framework with CommandLineHooks.
  Strings test_arguments;   // After `--`.
  Strings exec_command;     // After --exec.
  bool doctor_as_json = false;
  std::string help;  // The text for --help, if that flag was given.

  // `name` must be in the table.
  [[nodiscard]] const Strings& all(std::string_view name) const {
    return values.at(find_flag(name));
  }
  [[nodiscard]] bool has(std::string_view name) const { return !all(name).empty(); }
  [[nodiscard]] std::optional<std::string> last(std::string_view name) const {
    return has(name) ? std::optional(all(name).back()) : std::nullopt;
  }
};

// Throws Fault::usage for an unknown flag, a missing value, or flags that exclude each other.
GivenFlags read_flags(const std::string& command, const Strings& words,
                      const GetManifest& manifest);

}  // namespace kpack
