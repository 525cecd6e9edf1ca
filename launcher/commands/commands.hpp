// The commands of a bundle that do more than print.
#pragma once

#include <exception>
#include <optional>
#include <string>
#include <utility>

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
  void set_host(Host host, const std::string& name, Strings libc) {
    host.name = name;
    record_.facts.libc = std::move(libc);
    record_.facts.host = std::move(host);
  }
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

// Each unpacks the bundle, runs or lists the selected tests, and returns the exit code.
int run_tests(const Bundle& bundle, const LauncherOptions& options, Reports& reports);
int list_tests(const Bundle& bundle, const LauncherOptions& options);

// Runs --exec. Returns the program's exit code, as a shell would.
int exec_program(const Bundle& bundle, const LauncherOptions& options);

// Runs --doctor, which says whether this host can run the tests. Returns the exit code.
int run_doctor(const Bundle& bundle, const LauncherOptions& options);

// A bundle's side of `kpack run`: see base/wire.hpp, and its user in packer/lab.
// Runs the bundle with the arguments that arrive on standard input, and sends the results back.
// The bundle was started under a private name beside `path`, so that no other run could replace it.
// It is now linked to `path`, where the next run will find it.
void serve(const Bundle& bundle, const std::string& path, const std::string& task);

}  // namespace kpack
