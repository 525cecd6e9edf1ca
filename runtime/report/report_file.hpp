#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/atomic_file.hpp"

namespace kpack {

// Where a report goes: a file, which appears whole, or else a pipe or a device.
class ReportFile {
 public:
  // Throws Fault::usage at once if the path cannot be written, so that no run is wasted.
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

// Should a run end without a report, an earlier one must not pass for it.
void discard_report(const std::string& path);

}  // namespace kpack
