#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/atomic_file.hpp"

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

}  // namespace kpack
