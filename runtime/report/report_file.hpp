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
  // What to do about another file at the report's path.
  enum class Mode {
    replace,  // The earlier file is removed at once.
    // The earlier file is removed at once. If another shard writes the path during this run, that
    // report stays, and this report takes the next free name, such as r_1.xml for r.xml.
    replace_earlier,
    take_free_name,  // Every other file stays, and this report takes the next free name.
    append
  };

  // Throws Fault::usage at once if `path` cannot be written, so that no run is wasted. `flag` is
  // the option that named the path, for the error's hint.
  ReportFile(const std::string& path, std::string_view flag, Mode mode = Mode::replace);

  void write(std::string_view bytes);
  void commit();
  [[nodiscard]] bool is_stream() const { return !file_; }
  // The file's absolute path. A free name is chosen when the first bytes are written.
  [[nodiscard]] const std::string& path() const { return path_; }
  // The folder from which the report's links start. For a stream, that is the current folder.
  [[nodiscard]] std::string folder() const;
  // The size of the file to which this report is appended, or else 0.
  [[nodiscard]] std::uint64_t bytes_before() const { return bytes_before_; }

 private:
  void flush();

  std::string path_;
  bool needs_free_name_ = false;
  std::uint64_t bytes_before_ = 0;
  std::optional<AtomicFile> file_;
  Fd stream_;
  std::string buffer_;
};

// Whether two paths name one file, which need not exist.
bool is_same_file(const std::string& one, const std::string& other);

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
