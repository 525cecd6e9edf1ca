#include "gpu/side_file_names.hpp"

#include "gpu/amd.hpp"
#include "gpu/architecture.hpp"

namespace kpack {
namespace {

Strings nvidia_names_in(const std::string& path) {
  const auto at = path.rfind("_sm");
  if (at == std::string::npos) return {};
  const std::string digits = path.substr(at + 3, path.find('.', at) - at - 3);
  return whole_number(digits) ? Strings{"sm_" + digits} : Strings{};
}

}  // namespace

// MIOpen runs the count of compute units on after the name, so known names are matched first.
Strings amd_names_in(const std::string& path) {
  Strings names;
  for (auto at = path.find("gfx"); at != std::string::npos; at = path.find("gfx", at + 1)) {
    for (const AmdProcessor& processor : amd_processors()) {
      if (path.compare(at, processor.name.size(), processor.name) == 0) {
        names.emplace_back(processor.name);
      }
    }
  }
  return names;
}

bool is_side_file_wanted(const std::string& path, const Strings& architectures) {
  Strings names = amd_names_in(path);
  if (names.empty()) names = nvidia_names_in(path);
  bool is_narrowed = false;
  for (const auto& architecture : architectures) {
    for (const auto& name : names) {
      if (runs_on(name, architecture)) return true;
      is_narrowed |= platform_of(name) == platform_of(architecture);
    }
  }
  return !is_narrowed;
}

}  // namespace kpack
