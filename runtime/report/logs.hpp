#pragma once

#include <map>
#include <string>

#include "run/events.hpp"

namespace kpack {

// Keeps all that each process prints, as logs/SUITE.N.log in a folder. No earlier log is replaced.
class LogWriter {
 public:
  // Throws Fault::usage at once if the folder cannot be written. `paths` gets the logs, by process.
  LogWriter(const std::string& folder, std::map<std::size_t, std::string>& paths);

  // Throws if it fails, and from then on does nothing.
  void write(const OutputCame& output);

 private:
  std::string create(std::string_view suite);

  std::string folder_;
  std::map<std::size_t, std::string>& paths_;
  std::map<std::string, std::size_t, std::less<>> numbers_;  // The last that each suite took.
  bool working_ = true;
};

}  // namespace kpack
