// The reporters that print to the console: one for a run, and one for --list.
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
  void announce(const GpuUse& gpu, const Strings& libc);
  // Prints the summary: failures, flaky and slow tests, reasons for skips, and totals.
  void finish(const Record& record);

 private:
  void show_progress(const Underway& underway);
  void finish_case(const CaseFinished& test);
  void say_details(const Record& record, const CaseFinished& test, const Strings& alike);
  void say_failures(const Record& record);
  void say_slowest(const Record& record, std::size_t most);  // A `most` of 0 lists every test.
  void say_figures(const Record& record);
  void say_remarks(const Record& record);
  void say_skips(const Record& record);
  void say_ending(const Record& record);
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

// The reporter for --list. It prints only tests on standard output, and reports suites that cannot
// be listed on standard error.
class ListReporter {
 public:
  enum class Form { ids, gtest };
  explicit ListReporter(Form form) : form_(form) {}

  void operator()(const Event& event);
  [[nodiscard]] bool listed_any() const { return listed_any_; }

 private:
  void print(const CaseListed& test);

  Form form_;
  bool listed_any_ = false;
  std::string group_;
};

}  // namespace kpack
