#include "frameworks/streamed_session.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/files.hpp"
#include "base/format.hpp"

namespace kpack {
namespace {

// The XML declaration, with its newline. Anything more is the start of the run.
constexpr std::uint64_t declaration_size = 39;

}  // namespace

StreamedSession::StreamedSession(const Request& request, const std::string& scratch,
                                 Strings summary_marks, FilterLimits limits)
    : request_(request),
      choice_(choose(request, limits)),
      report_(scratch + ".xml"),
      summary_marks_(std::move(summary_marks)),
      xml_(
          [this](const XmlElement& element) {
            if (!crashed_) on_start(element);
          },
          [this](const XmlElement& element) { read_end(element); }) {}

// What follows the report of a crash is the parent's: it was a forked child that crashed.
void StreamedSession::read_end(const XmlElement& element) {
  static const Strings roots{"doctest", "Catch", "Catch2TestRun", "MatchingTests"};
  if (contains(roots, element.name)) {
    ended_ = !std::exchange(crashed_, false);
  } else if (!crashed_) {
    on_end(element);
  }
}

std::string StreamedSession::look() {
  report_.read([this](std::string_view bytes) { xml_.read(bytes); });
  return std::exchange(diverted_, {});
}

void StreamedSession::begin_case(const std::string& name) {
  position_ = {position_.cases_begun + 1, name};
  began_ = std::chrono::steady_clock::now();
  message_ = case_output_ = {};
}

void StreamedSession::explain(const XmlElement& place, std::string_view text) {
  const std::string file = place["filename"];
  if (!file.empty()) message_.add(sformat("{}:{}: ", file, place["line"]));
  message_.add(text);
  message_.add("\n");
}

void StreamedSession::add_diverted_output(std::string_view text) {
  const std::string lines = std::string(text) + "\n";
  case_output_.add(lines);
  diverted_ += lines;
}

void StreamedSession::end_case(Outcome outcome, const std::string& seconds,
                               const std::string& skip_reason) {
  if (position_.current_case.empty()) return;
  CaseResult& result =
      results_.emplace_back(CaseResult{.name = std::exchange(position_.current_case, {}),
                                       .outcome = outcome,
                                       .seconds = std::strtod(seconds.c_str(), nullptr)});
  if (outcome == Outcome::skipped) {
    result.message = skip_reason.empty() ? "no reason given" : skip_reason;
  } else if (outcome == Outcome::failed) {
    note_possible_stop();
    const bool has_room = kept_bytes_ < most_output_kept;
    if (has_room) result.message = trim(message_.text());
    if (has_room) result.output = case_output_.text();
    kept_bytes_ += result.message.size() + result.output.size();
    if (result.message.empty()) result.message = "its framework says that it failed";
  }
}

void StreamedSession::withdraw_case() {
  position_.current_case.clear();
  withdrew_ = true;
  note_possible_stop();
}

void StreamedSession::skip_disabled_case(const std::string& name) {
  results_.push_back({name, Outcome::skipped, "disabled", "", 0, false});
}

void StreamedSession::finish(ProcessReport& findings) {
  findings.output = output_.text();
  remove_tree(report_.path());
  if (listing()) return finish_list(findings);
  if (!report_.has_appeared()) return finish_without_report(findings);

  // What is printed past the framework cannot be told apart by case. It goes with the first
  // failure.
  const auto failure = std::find_if(results_.begin(), results_.end(), [](const CaseResult& result) {
    return is_failure(result.outcome);
  });
  if (failure != results_.end()) failure->output.insert(0, findings.output);

  findings.complete = ended_ && position_.current_case.empty();
  findings.stopped_short = left_some_;
  findings.by_prefixes = !choice_.prefixes.empty();
  findings.withdrew = withdrew_;
  findings.ending_explained = withdrew_ && findings.ending.exited_with(EXIT_FAILURE);
  if (!position_.current_case.empty()) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - began_;
    findings.running = {.name = position_.current_case,
                        .output = findings.output + case_output_.text() + message_.text(),
                        .seconds = elapsed.count()};
  }
  if (report_.bytes_read() <= declaration_size) findings.place = ProcessReport::Place::set_up;
  if (findings.complete && !findings.stopped_short) findings.listed = cases_.take();
  findings.results = std::move(results_);
}

void StreamedSession::finish_list(ProcessReport& findings) {
  findings.complete = ended_;
  if (ended_) {
    findings.listed = cases_.take();
  } else if (!report_.has_appeared() && matches_any(summary_marks_, findings.output)) {
    findings.advice = ", and ran them instead; its main() must pass its arguments on";
  }
}

// A main() that keeps its arguments to itself leaves us a plain program.
void StreamedSession::finish_without_report(ProcessReport& findings) const {
  findings.place = ProcessReport::Place::set_up;
  if (!matches_any(summary_marks_, findings.output)) return;
  findings.complete = findings.ending_explained = true;
  findings.listed = {Case{}};
  findings.results = {result_of_program(findings)};
}

}  // namespace kpack
