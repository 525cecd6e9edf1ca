#include "report/console.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "report/gpu_text.hpp"
#include "report/summary.hpp"

namespace kpack {
namespace {

// Some CI services end a job that is silent for ten minutes.
constexpr auto longest_silence = std::chrono::seconds(60);

}  // namespace

ConsoleReporter::ConsoleReporter(const ConsoleOptions& options)
    : options_(options), coloured_(options.colour.value_or(wants_colour())) {}

void ConsoleReporter::operator()(const Event& event) {
  if (const auto* underway = std::get_if<Underway>(&event)) {
    show_progress(*underway);
  } else if (const auto* output = std::get_if<OutputCame>(&event)) {
    if (!options_.show_output) return;
    try_to_write([&] { print_raw(output->bytes); });
    in_mid_line_ = !output->bytes.ends_with('\n');
  } else if (const auto* warning = std::get_if<Warning>(&event)) {
    print_warning(warning->text);
  } else if (const auto* test = std::get_if<CaseFinished>(&event)) {
    finish_case(*test);
  } else if (const auto* suite = std::get_if<SuiteFinished>(&event)) {
    if (options_.verbosity != 0) return;
    say(sformat("{}: {} ({:.2f} s)", with_copy(suite->suite, suite->copy), suite->tally.describe(),
                suite->seconds),
        colour_of(suite->tally));
  }
}

void ConsoleReporter::announce(const GpuUse& gpu) {
  gpu_ = &gpu;
  if (options_.verbosity < 0) return;
  if (gpu.any_used) say(join(describe_devices(gpu.gpus), "; "));
  if (!gpu.suites_without.empty()) {
    say(sformat("no GPU for {}: {}", some_of(gpu.suites_without, 4), gpu.why_without),
        Colour::yellow);
  }
}

void ConsoleReporter::finish(const Record& record) {
  summarise(record, options_.slowest,
            [this](const std::string& line, Colour colour) { say(line, colour); });
}

void ConsoleReporter::show_progress(const Underway& underway) {
  const bool overdue = std::chrono::steady_clock::now() - last_written_ > longest_silence;
  if (options_.verbosity < 0 || in_mid_line_ || !(has_status_line() || overdue)) return;
  Strings running;
  for (const auto& test : underway.tests) {
    running.push_back(sformat("{} ({:.0f} s)", test.id, test.seconds));
  }
  const std::string line =
      sformat("{} done, {} failed; running {}", tally_.total() + underway.unsettled, tally_.failed,
              some_of(running, 4));
  has_status_line() ? show_status(line) : say(line);
}

void ConsoleReporter::finish_case(const CaseFinished& test) {
  const CaseResult& result = test.result;
  tally_.add(result.outcome);
  if (options_.verbosity <= 0) return;
  Tally alone;
  alone.add(result.outcome);
  const std::string devices = !test.copy.empty() ? test.copy
                              : gpu_ != nullptr && gpu_->chosen
                                  ? gpu_->gpus.labels_of(devices_of(test))
                                  : "";
  say(sformat("{} {} ({:.2f} s)", with_copy(test.id(), devices),
              test.flaky ? "FLAKY" : label_of(result.outcome), result.seconds),
      test.flaky ? Colour::yellow : colour_of(alone));
}

void ConsoleReporter::say(const std::string& text, Colour colour) {
  try_to_write([&] {
    if (std::exchange(in_mid_line_, false)) print_raw("\n");
    print_line(text, coloured_ ? colour : Colour::none);
  });
}

// Calls `write` unless an earlier write failed. A closed console must not prevent the other
// reports.
void ConsoleReporter::try_to_write(const std::function<void()>& write) {
  last_written_ = std::chrono::steady_clock::now();
  try {
    if (writable_) write();
  } catch (const Error& error) {
    writable_ = false;
    if (error.error_number() != EPIPE) print_warning(error.what());
  }
}

}  // namespace kpack
