#include "libraries/host_needs.hpp"

#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "gpu/driver.hpp"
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

void HostNeeds::note_driver(const std::deque<Loaded>& process) {
  for (const Loaded& object : process) {
    const auto [known, is_new] = driver_marks_.emplace(object.elf, std::nullopt);
    if (is_new) known->second = object.elf->first_text_held(driver_marks());
    if (known->second) {
      return note(HostNeed::Kind::driver, std::string(*known->second), process.front());
    }
  }
}

void HostNeeds::note(HostNeed::Kind kind, const std::string& name, const Loaded& requester) {
  const std::string& entry = requester.entry;
  needs_.emplace(
      name,
      HostNeed{kind, name, layout::is_per_run(entry) ? layout::inner_path(entry) : name_of(entry)});
}

std::vector<HostNeed> HostNeeds::list() const {
  std::vector<HostNeed> needs;
  needs.reserve(needs_.size());
  for (const auto& named : needs_) needs.push_back(named.second);
  return needs;
}

}  // namespace kpack
