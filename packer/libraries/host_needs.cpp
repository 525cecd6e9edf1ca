#include "libraries/host_needs.hpp"

#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "gpu/driver.hpp"
#include "host/installed_library.hpp"
#include "libraries/glibc.hpp"

namespace kpack {

bool HostNeeds::takes(const std::string& name, const Loaded& requester) {
  const bool driver = is_driver_library(name);
  if (name.empty() || is_glibc_library(name) || !(driver || matches_any(patterns_, name))) {
    return false;
  }
  note(driver ? HostNeed::Kind::driver : HostNeed::Kind::library, name, requester);
  return true;
}

// A library promises only to run what was built against itself, or against an older one.
void HostNeeds::leave_to_toolkit(const std::string& name, const std::optional<std::string>& path,
                                 const Loaded& requester) {
  std::string& oldest = note(HostNeed::Kind::toolkit, name, requester).oldest_version;
  const std::string version = path ? major_and_minor(examine_installed(*path).version) : "";
  if (is_older_version(oldest, version)) oldest = version;
}

HostNeed& HostNeeds::note(HostNeed::Kind kind, const std::string& name, const Loaded& requester) {
  return needs_.emplace(name, HostNeed{kind, name, layout::short_name(requester.entry)})
      .first->second;
}

std::vector<HostNeed> HostNeeds::list() const {
  std::vector<HostNeed> needs;
  needs.reserve(needs_.size());
  for (const auto& named : needs_) needs.push_back(named.second);
  return needs;
}

}  // namespace kpack
