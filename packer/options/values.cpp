#include "options/values.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/format.hpp"

namespace kpack {

std::map<std::string, std::string> variables_of(const Options& options) {
  std::map<std::string, std::string> environment;
  for (const auto& assignment : options.environment) {
    const auto equals = assignment.find('=');
    const std::string name = assignment.substr(0, equals);
    if (equals == std::string::npos || name.empty() || words(name) != Strings{name}) {
      throw usage_error(sformat("--env {} is not an assignment", shell_quote(assignment)),
                        "write it as --env NAME=VALUE");
    }
    environment[name] = assignment.substr(equals + 1);
  }
  return environment;
}

std::pair<std::string, std::string> split_host_library(std::string_view value) {
  const auto at = std::min(value.find(">="), value.size());
  return {std::string(trim(value.substr(0, at))),
          std::string(trim(value.substr(std::min(at + 2, value.size()))))};
}

Strings host_library_globs(const Options& options) {
  Strings globs;
  for (const auto& value : options.host_libraries) globs.push_back(split_host_library(value).first);
  for (const Accelerator& kind : options.config.accelerators)
    globs.insert(globs.end(), kind.host_libraries.begin(), kind.host_libraries.end());
  return globs;
}

}  // namespace kpack
