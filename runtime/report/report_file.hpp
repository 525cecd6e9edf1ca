#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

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

// Takes flags with their paths, which are empty if not given. Throws Fault::usage if two name one
// file, where only one report would be left.
void refuse_shared_files(std::initializer_list<std::pair<std::string_view, std::string>> reports);

// Should a run end without a report, an earlier one must not pass for it.
void discard_report(const std::string& path);

}  // namespace kpack
