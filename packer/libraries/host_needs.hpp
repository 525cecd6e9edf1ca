#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bundle/manifest.hpp"
#include "libraries/search.hpp"

namespace kpack {

// The libraries that are left to the target: the GPU driver, and what --host-lib matches.
class HostNeeds {
 public:
  explicit HostNeeds(Strings patterns) : patterns_(std::move(patterns)) {}

  // Whether the library is one of them. If so, it is noted.
  bool takes(const std::string& name, const Loaded& requester);
  // GPU runtimes open the driver themselves, so it is in no DT_NEEDED. The program comes first.
  void note_driver(const std::deque<Loaded>& process);

  [[nodiscard]] std::vector<HostNeed> list() const;

 private:
  void note(HostNeed::Kind kind, const std::string& name, const Loaded& requester);

  Strings patterns_;
  std::map<std::string, HostNeed> needs_;
  std::map<const ElfFile*, std::optional<std::string_view>> driver_marks_;
};

}  // namespace kpack
