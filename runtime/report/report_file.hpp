// The files that a run writes for the user: its reports, and the logs of its processes.
#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/files.hpp"
#include "run/events.hpp"

namespace kpack {

// The destination of a report: a file, which appears atomically, or else a pipe or a device.
class ReportFile {
 public:
  // Throws Fault::usage at once if `path` cannot be written, so that no run is wasted. `flag` is
  // the option that named the path, for the error's hint.
  ReportFile(const std::string& path, std::string_view flag);

  void write(std::string_view bytes);
  void commit();
  [[nodiscard]] bool is_stream() const { return !file_; }

 private:
  void flush();

  std::optional<AtomicFile> file_;
  Fd stream_;
  std::string buffer_;
};

// Throws Fault::usage if two of `reports` name the same file, since one would overwrite the other.
// Each pair is a flag and its path, which is empty if the flag was not given.
void refuse_shared_files(std::initializer_list<std::pair<std::string_view, std::string>> reports);

// Removes an earlier report at `path`, which could be mistaken for this run's if the run writes
// none.
void discard_report(const std::string& path);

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
