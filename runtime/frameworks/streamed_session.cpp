#include "frameworks/streamed_session.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/files.hpp"
#include "base/format.hpp"

namespace kpack {
namespace {

// The size of the XML declaration, with its newline. A longer file shows that the run began.
constexpr std::uint64_t declaration_size = 39;

}  // namespace

StreamedSession::StreamedSession(const Request& request, const std::string& scratch,
                                 Strings summary_marks, FilterLimits limits)
    : request_(request),
      filter_(plan_filter(request, limits)),
      file_(scratch + ".xml"),
      summary_marks_(std::move(summary_marks)),
      xml_(
          [this](const XmlElement& element) {
            if (!crashed_) on_start(element);
          },
          [this](const XmlElement& element) { read_end(element); }) {}

// After a crash the framework closes the root element. If more XML follows, it was a forked child
// that crashed, and the rest is the parent's.
void StreamedSession::read_end(const XmlElement& element) {
  static const Strings roots{"doctest", "Catch", "Catch2TestRun", "MatchingTests"};
  if (contains(roots, element.name)) {
    ended_ = !std::exchange(crashed_, false);
  } else if (!crashed_) {
    on_end(element);
  }
}

std::string StreamedSession::poll_files() {
  file_.read([this](std::string_view bytes) { xml_.read(bytes); });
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
    early_stop_ = std::max(early_stop_, EarlyStop::between_cases);
    const bool has_room = kept_bytes_ < most_output_kept;
    if (has_room) result.message = trim(message_.text());
    if (has_room) result.output = case_output_.text();
    kept_bytes_ += result.message.size() + result.output.size();
    if (result.message.empty()) result.message = "its framework says that it failed";
  }
}

void StreamedSession::withdraw_case() {
  position_.current_case.clear();
  early_stop_ = EarlyStop::inside_case;
}

void StreamedSession::skip_disabled_case(const std::string& name) {
  results_.push_back({name, Outcome::skipped, "disabled", "", 0, false});
}

void StreamedSession::finish(ProcessReport& report) {
  report.output = output_.text();
  remove_tree(file_.path());
  if (listing()) return finish_list(report);
  if (!file_.has_appeared()) return finish_without_report(report);

  // Output that bypasses the framework cannot be told apart by case, so the first failure gets it.
  const auto failure = std::find_if(results_.begin(), results_.end(), [](const CaseResult& result) {
    return is_failure(result.outcome);
  });
  if (failure != results_.end()) failure->output.insert(0, report.output);

  report.early_stop = early_stop_;
  report.filter_had_prefixes = !filter_.prefixes.empty();
  if (!position_.current_case.empty()) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - began_;
    report.framework_end =
        EndedInCase{{.name = position_.current_case,
                     .output = report.output + case_output_.text() + message_.text(),
                     .seconds = elapsed.count()}};
  } else if (ended_) {
    report.framework_end =
        Finished{early_stop_ == EarlyStop::inside_case && report.ending.exited_with(EXIT_FAILURE)};
    if (early_stop_ == EarlyStop::none) report.listed = cases_.take();
  } else if (file_.bytes_read() <= declaration_size) {
    report.framework_end = EndedInSetUp{};
  }
  report.results = std::move(results_);
}

void StreamedSession::finish_list(ProcessReport& report) {
  if (ended_) {
    report.framework_end = Finished{};
    report.listed = cases_.take();
  } else if (!file_.has_appeared() && matches_any(summary_marks_, report.output)) {
    report.framework_end =
        EndedElsewhere{", and ran them instead; its main() must pass its arguments on"};
  }
}

// If main() does not pass its arguments to the framework, the program is judged as a plain one.
void StreamedSession::finish_without_report(ProcessReport& report) const {
  report.framework_end = EndedInSetUp{};
  if (!matches_any(summary_marks_, report.output)) return;
  report.framework_end = Finished{.exit_code_explained = true};
  report.listed = {Case{}};
  report.results = {result_of_program(report)};
}

}  // namespace kpack
