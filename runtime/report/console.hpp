#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "report/record.hpp"
#include "report/terminal.hpp"
#include "run/events.hpp"

namespace kpack {

struct ConsoleOptions {
  int verbosity = 0;  // Below 0 prints only the summary, 0 each suite, and above 0 each test.
  bool show_output = false;
  std::optional<bool> colour;  // By default, colour is used on a terminal unless NO_COLOR is set.
  std::optional<std::size_t> slowest;
};

// Prints a run's progress as events arrive, and its summary at the end.
class ConsoleReporter {
 public:
  explicit ConsoleReporter(const ConsoleOptions& options);

  void operator()(const Event& event);
  // Prints which GPUs the run uses. `gpu` must outlive the run.
  void announce(const GpuUse& gpu);
  void finish(const Record& record);

 private:
  void show_progress(const Underway& underway);
  void finish_case(const CaseFinished& test);
  void say(const std::string& text, Colour colour = Colour::none);
  void try_to_write(const std::function<void()>& write);

  ConsoleOptions options_;
  const GpuUse* gpu_ = nullptr;
  bool coloured_;
  bool writable_ = true;
  bool in_mid_line_ = false;
  Tally tally_;
  std::chrono::steady_clock::time_point last_written_ = std::chrono::steady_clock::now();
};

}  // namespace kpack
