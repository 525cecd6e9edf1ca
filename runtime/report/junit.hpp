#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/atomic_file.hpp"
#include "run/events.hpp"

namespace kpack {

// Writes JUnit XML when the run ends.
class JunitReporter {
 public:
  // Throws Fault::usage at once if the path cannot be written, so that no run is wasted.
  JunitReporter(const std::string& path, std::string host_name);
  void operator()(const Event& event);

 private:
  [[nodiscard]] std::string render() const;

  std::optional<AtomicFile> file_;
  Fd stream_;  // In place of the file, for a pipe or a device.
  std::string host_name_;
  std::string started_;
  std::vector<SuiteFinished> suites_;
  std::map<std::string, std::vector<CaseResult>> cases_;
};

}  // namespace kpack
