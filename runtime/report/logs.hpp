#pragma once

#include <map>
#include <string>

#include "run/events.hpp"

namespace kpack {

// Saves each process's output as logs/SUITE.N.log in a folder, and never replaces an earlier log.
class LogWriter {
 public:
  // Throws Fault::usage if `folder` is not writable. `paths` receives each log's path, by process.
  LogWriter(const std::string& folder, std::map<std::size_t, std::string>& paths);

  // Appends `output` to its process's log. The first failure throws, and later calls do nothing.
  void write(const OutputCame& output);

 private:
  std::string create(std::string_view suite);

  std::string folder_;
  std::map<std::size_t, std::string>& paths_;
  std::map<std::string, std::size_t, std::less<>> numbers_;  // The last N used, by suite.
  bool working_ = true;
};

}  // namespace kpack
