#pragma once

#include <exception>
#include <optional>
#include <string>

#include "bundle/bundle.hpp"
#include "prepare/launcher_options.hpp"
#include "report/console.hpp"
#include "report/record.hpp"
#include "report/report_file.hpp"

namespace kpack {

// Hands a run's events to every report that was asked for.
class Reports {
 public:
  // Removes any earlier reports. Throws Fault::usage for a path that cannot be written.
  Reports(const LauncherOptions& options, const Bundle& bundle);

  // The reports call the host by `name`, which the options give.
  void set_host(const Host& host, const std::string& name, const Manifest& manifest);
  // Shows and records the GPUs that the run will use.
  void announce(GpuUse gpu);
  void operator()(Event event);
  [[nodiscard]] const Record& record() const { return record_; }
  // The error, if a report file could not be written after all.
  [[nodiscard]] std::exception_ptr failure() const { return failure_; }

 private:
  void finish();

  Record record_;
  ConsoleReporter console_;
  std::optional<LogWriter> logs_;
  std::optional<ReportFile> junit_;
  std::optional<ReportFile> json_;
  std::optional<ReportFile> html_;
  std::exception_ptr failure_;
};

}  // namespace kpack
