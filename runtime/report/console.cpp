#include "report/console.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/spawn.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

const char* label_of(Outcome outcome) {
  switch (outcome) {
    case Outcome::passed:
      return "PASSED";
    case Outcome::failed:
      return "FAILED";
    case Outcome::crashed:
      return "CRASHED";
    case Outcome::not_started:
      return "NOT STARTED";
    case Outcome::skipped:
      return "SKIPPED";
    case Outcome::not_run:
      break;
  }
  return "NOT RUN";
}

// The message, unless the output says it already, as GoogleTest's does.
// It is indented, so that nothing a test printed can pass for a line of ours.
std::string details_of(const CaseResult& result) {
  const std::string_view output = trim(result.output);
  const Strings lines = split(result.message, "\n");
  const bool repeated = std::all_of(
      lines.begin(), lines.end(), [&](const std::string& line) { return contains(output, line); });
  Strings parts;
  if (!output.empty()) parts.emplace_back(output);
  if (!repeated) parts.push_back(result.message);
  return "    " + replace_all(join(parts, "\n"), "\n", "\n    ");
}

bool is_alike(const CaseFinished& next, const CaseFinished& first) {
  return next.suite == first.suite && next.result.message == first.result.message &&
         next.result.output.empty();
}

}  // namespace

ConsoleReporter::ConsoleReporter(std::string command, bool verbose)
    : command_(std::move(command)), verbose_(verbose) {}

void ConsoleReporter::operator()(const Event& event) {
  if (const auto* started = std::get_if<CaseStarted>(&event)) {
    show_status("running " + test_id(started->suite, started->name));
  } else if (const auto* finished = std::get_if<CaseFinished>(&event)) {
    finish_case(*finished);
  } else if (const auto* suite = std::get_if<SuiteFinished>(&event)) {
    if (!verbose_) {
      say(sformat("{}: {} ({:.2f} s)", suite->suite, suite->tally.describe(), suite->seconds));
    }
  } else if (const auto* run = std::get_if<RunFinished>(&event)) {
    finish_run(*run);
  }
}

void ConsoleReporter::finish_case(const CaseFinished& event) {
  const CaseResult& result = event.result;
  const std::string id = test_id(event.suite, result.name);
  if (verbose_) say(sformat("{} {} ({:.2f} s)", id, label_of(result.outcome), result.seconds));
  const bool interrupted = result.outcome == Outcome::not_run && !result.message.empty();
  if (is_failure(result.outcome) || interrupted) failures_.push_back(event);
  if (result.outcome == Outcome::skipped) {
    skips_[result.message.substr(0, result.message.find('\n'))].push_back(id);
  }
}

void ConsoleReporter::finish_run(const RunFinished& event) {
  for (auto failure = failures_.begin(); failure != failures_.end();) {
    const std::string id = test_id(failure->suite, failure->result.name);
    say(sformat("\n{} {}\n{}", label_of(failure->result.outcome), id, details_of(failure->result)));
    // One fault in a set-up can fail thousands of cases.
    const CaseFinished& first = *failure++;
    Strings alike;
    for (; failure != failures_.end() && is_alike(*failure, first); ++failure) {
      alike.push_back(failure->result.name);
    }
    if (!alike.empty()) say("  likewise: " + some_of(alike));
    say(sformat("  repeat: {} {}", shell_quote(command_), shell_quote(id)));
  }
  say("");
  for (const auto& [reason, ids] : skips_) say(sformat("skipped, {}: {}", reason, some_of(ids, 3)));
  if (event.signal != 0) {
    say("interrupted by " + signal_name(event.signal));
  } else if (event.tally.passed + event.tally.failed + event.tally.not_run == 0) {
    say(event.tally.skipped > 0 ? "every test was skipped, which is not a pass"
                                : "no test was selected");
  }
  say(event.tally.describe());
}

// A console that is gone must not cost the other reports.
void ConsoleReporter::say(const std::string& text) {
  try {
    if (writable_) print_line(text);
  } catch (const Error& error) {
    writable_ = false;
    if (error.error_number() != EPIPE) print_warning(error.what());
  }
}

void print_listing(const Event& event) {
  if (const auto* listed = std::get_if<CaseListed>(&event)) {
    print_line(test_id(listed->suite, listed->name));
  } else if (const auto* finished = std::get_if<CaseFinished>(&event)) {
    if (finished->result.outcome == Outcome::not_run) return;
    print_note(sformat("{}: cannot list {}\n{}",
                       is_failure(finished->result.outcome) ? "error" : "warning", finished->suite,
                       details_of(finished->result)));
  }
}

}  // namespace kpack
