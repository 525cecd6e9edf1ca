#include "run/verdicts.hpp"

#include <algorithm>
#include <iterator>
#include <utility>
#include <variant>

#include "base/exit_codes.hpp"
#include "base/format.hpp"
#include "base/user_input.hpp"
#include "frameworks/name_index.hpp"

namespace kpack {
namespace {

// Each step of the search for a hang between cases costs a whole timeout, so the search splits into
// many parts.
constexpr std::size_t parts_after_timeout = 64;
constexpr std::string_view after_the_tests = " after its tests had finished";

// Sanitizers and wrappers use the exit code to report what they found in cases that passed. Returns
// whether a failure or a crash may have hidden such a report.
bool may_mask_exit_code(const ProcessReport& report) {
  const Ending& ending = report.ending;
  if (ending.exited_with(0) && report.finished()) return false;
  return !report.finished() || report.exit_code_is_foreign ||
         contains(report.output, "Sanitizer") || !ending.exited_with(1);
}

// Whether a filter for `name` may select `other` too. Catch2's filter ignores letter case, and no
// framework's filter can quote all of its own syntax.
bool also_selects(const std::string& name, const std::string& other) {
  std::string pattern = lower_case(name);
  for (char& c : pattern) c = contains(":-,\\", {&c, 1}) ? '?' : c;
  return matches_wildcards(pattern, lower_case(other));
}

void add_details(const Details& of_process, Details& of_case) {
  of_case.stacks = of_process.stacks;
  of_case.files.insert(of_case.files.end(), of_process.files.begin(), of_process.files.end());
}

// The requested cases that have no result yet.
class Awaited {
 public:
  explicit Awaited(const Cases& cases) : names_(cases.size()) {
    cases_.reserve(cases.size());
    for (const Case* test : cases) {
      if (names_.add(test->name).second) cases_.push_back(test);
    }
    size_ = cases_.size();
  }

  [[nodiscard]] const Case* find(std::string_view name) const {
    const auto number = names_.find(name);
    return number ? cases_[*number] : nullptr;
  }
  [[nodiscard]] bool contains(std::string_view name) const { return find(name) != nullptr; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  void erase(std::string_view name) {
    const auto number = names_.find(name);
    if (number && std::exchange(cases_[*number], nullptr) != nullptr) --size_;
  }

  // Returns the case that is first in its program's list, or null.
  [[nodiscard]] const Case* first() const {
    const Case* first = nullptr;
    for (const Case* test : cases_) {
      if (test != nullptr && (first == nullptr || test < first)) first = test;
    }
    return first;
  }

 private:
  NameIndex names_;
  Cases cases_;  // By the number of its name. A case that has a result is null.
  std::size_t size_ = 0;
};

class BatchClassifier {
 public:
  BatchClassifier(const Request& request, ProcessReport report, Origin origin,
                  const AttemptLog& log, const RunPolicy& policy)
      : request_(request),
        report_(std::move(report)),
        clock_(origin.start),
        origin_(std::move(origin)) {
    verdict_.attempts.reserve(report_.results.size());
    name_the_running_case();
    if (const CaseResult* running = report_.running()) {  // A case may run in several rounds.
      std::erase_if(report_.results, [&](const auto& each) { return each.name == running->name; });
    }
    // A masked exit code matters only if the run can still end green, as it can after a retry.
    exit_is_masked_ = policy.retries > 0 && has_failure() && may_mask_exit_code(report_);
    // A process that crashed below a case, as a script's program may, explains the first failure.
    const auto failure = std::ranges::find_if(report_.results, is_failure, &CaseResult::outcome);
    if (failure != report_.results.end() && report_.finished())
      add_details(report_.details, failure->details);
    for (CaseResult& result : report_.results) take_result(std::move(result), log);
  }

  BatchVerdict conclude() && {
    const bool ended_in_other_case = report_.running() != nullptr && running_case() == nullptr;
    if (report_.ending.kind == Ending::Kind::stopped) {
      conclude_stopped_run();
    } else if (report_.ending.kind == Ending::Kind::not_started && !report_.finished()) {
      give_to_awaited(result_of_early_end(report_, ""));
    } else if (report_.filter_had_patterns && ended_in_other_case) {
      verdict_.needs_full_names = true;  // A pattern matched a case that was not listed.
      queue_awaited();
    } else {
      std::visit([this](const auto& end) { this->conclude_from(end); }, report_.framework_end);
    }
    if (request_.is_alone) charge_the_only_case();
    return std::move(verdict_);
  }

 private:
  // A framework may name a case only as the case ends, and run its cases in the order of its list.
  // Its adapter then leaves the running case's name empty.
  void name_the_running_case() {
    auto* end = std::get_if<EndedInCase>(&report_.framework_end);
    if (end == nullptr || !end->running.name.empty()) return;
    auto unfinished = awaited_;
    for (const CaseResult& result : report_.results) unfinished.erase(result.name);
    if (const Case* first = unfinished.first()) {
      end->running.name = first->name;
    } else {
      report_.framework_end = EndedBetweenCases{};
    }
  }

  [[nodiscard]] bool has_failure() const {
    return running_case() != nullptr ||
           std::ranges::any_of(report_.results, [&](const CaseResult& result) {
             return is_failure(result.outcome) && awaited_.contains(result.name);
           });
  }

  // The requested case that was running when the process ended, or null.
  [[nodiscard]] const Case* running_case() const {
    const CaseResult* running = report_.running();
    return running != nullptr ? awaited_.find(running->name) : nullptr;
  }

  [[nodiscard]] CaseResult result_of_running_case() const {
    const CaseResult verdict = result_of_early_end(report_, " during this test");
    CaseResult result = *report_.running();
    result.outcome = verdict.outcome;
    result.message = verdict.message;
    add_details(report_.details, result.details);
    return result;
  }

  void take_result(CaseResult&& result, const AttemptLog& log) {
    const Case* awaited = awaited_.find(result.name);
    const bool failed = is_failure(result.outcome);
    if (awaited == nullptr && !result.began && result.name.ends_with('/')) {
      // A framework may skip a whole group of cases, and name only the group.
      const std::string group = result.name;
      give_to_awaited(std::move(result), group);
    } else if (failed && unfailed_.contains(result.name)) {
      exit_code_explained_ = true;
      result.message = sformat("{} failed when it ran again in the same process: {}",
                               std::exchange(result.name, {}), result.message);
      fail_program(std::move(result));
    } else if (awaited == nullptr) {
      ran_other_case_ |= result.began && !result.name.empty();
      exit_code_explained_ |=
          failed && (result.name.empty() || (log.has(result.name) && !request_.is_alone));
      if (result.name.empty()) fail_program(std::move(result));
    } else if (result.outcome == Outcome::not_run && !result.began) {
      if (!result.message.empty()) add_attempt(awaited, std::move(result), false);
    } else {
      add_verdict(awaited, std::move(result));
    }
  }

  // A program that ignores its filter would run every case again, so it has no suspects.
  void add_verdict(const Case* test, CaseResult&& result) {
    const bool may_run_again = request_.is_independent || !report_.may_have_written;
    const bool is_suspect = case_failed_ && report_.may_have_used_gpu && may_run_again &&
                            !ran_other_case_ && result.began && result.outcome != Outcome::passed;
    const bool is_in_doubt =
        !is_suspect && exit_is_masked_ && result.began && !is_failure(result.outcome);
    if (is_suspect) verdict_.suspects.push_back(test);
    if (is_in_doubt) verdict_.to_confirm.push_back(test);
    case_failed_ |= is_failure(result.outcome);
    if (!is_failure(result.outcome) && !test->name.empty()) unfailed_.add(test->name);
    awaited_.erase(test->name);
    add_attempt(test, std::move(result), !is_suspect && !is_in_doubt);
  }

  void add_attempt(const Case* test, CaseResult result, bool counts) {
    Origin origin = origin_;
    origin.start = std::exchange(clock_, clock_ + result.seconds);
    const std::size_t before = result.began ? cases_begun_++ : 0;
    result.name = std::string();  // The AttemptLog has the name.
    verdict_.attempts.emplace_back(test,
                                   Attempt{std::move(result), std::move(origin), counts, before});
  }

  // Gives `result` to every case that has none yet, and whose name starts with `prefix`. Only the
  // first gets the output and the time.
  void give_to_awaited(CaseResult result, std::string_view prefix = {}) {
    for (const Case* test : awaited_in_order()) {
      if (!test->name.starts_with(prefix)) continue;
      awaited_.erase(test->name);
      add_attempt(test, result, true);
      result = {.outcome = result.outcome, .message = result.message, .began = false};
    }
  }

  static CaseResult not_run(std::string why) {
    return {.outcome = Outcome::not_run, .message = std::move(why), .began = false};
  }

  void fail_program(CaseResult result) {
    verdict_.program_results.push_back({std::move(result), origin_});
  }

  [[nodiscard]] bool settled_any() const { return awaited_.size() < request_.cases.size(); }

  [[nodiscard]] Cases awaited_in_order() const {
    Cases cases;
    if (awaited_.empty()) return cases;
    std::ranges::copy_if(request_.cases, std::back_inserter(cases),
                         [&](const Case* test) { return awaited_.contains(test->name); });
    return cases;
  }

  void queue_awaited(std::size_t parts = 1) {
    const Cases cases = awaited_in_order();
    const auto size = static_cast<std::ptrdiff_t>((cases.size() + parts - 1) / parts);
    for (auto first = cases.begin(); first != cases.end();) {
      const auto last = first + std::min(size, cases.end() - first);
      verdict_.yet_to_run.emplace_back(std::exchange(first, last), last);
    }
  }

  // The runner ended the process, because the whole run is stopping.
  void conclude_stopped_run() {
    const auto* end = std::get_if<Finished>(&report_.framework_end);
    queue_awaited();
    if (const Case* test = running_case()) {
      add_attempt(test, result_of_running_case(), false);
    } else if (awaited_.empty() && (end == nullptr || !end->exit_code_explained)) {
      fail_program(result_of_early_end(report_, after_the_tests));
    }
  }

  void conclude_from(const Finished& end) {
    for (const Case* test : awaited_in_order()) {  // A framework may not mention a disabled case.
      if (test->disabled) add_verdict(test, {"", Outcome::skipped, "disabled", "", 0, false});
    }
    if (report_.left_cases_out && settled_any()) {
      queue_awaited();
    } else if (end.exit_code_explained && !settled_any() && !verdict_.program_results.empty()) {
      give_to_awaited(
          not_run("its main() replaces the reporter, so only the program has a result"));
    } else if (!awaited_.empty()) {
      give_to_awaited({"", Outcome::failed, "the program gave no result for it", report_.output});
      exit_code_explained_ = true;
    }
    const bool exited = report_.ending.kind == Ending::Kind::exited;
    if (end.exit_code_explained || report_.ending.exited_with(0) ||
        (exited && (case_failed_ || exit_code_explained_))) {
      return;
    }
    // Rule 3, as for a leak report or a crash in a static destructor.
    CaseResult result = result_of_early_end(report_, after_the_tests);
    if (exited) result.outcome = Outcome::failed;
    fail_program(std::move(result));
  }

  void conclude_from(const EndedInCase& end) {
    if (const Case* test = running_case()) {
      add_verdict(test, result_of_running_case());
      return queue_awaited();
    }
    const std::string& name = end.running.name;
    fail_program(
        result_of_early_end(report_, " during " + name + ", which it was not asked to run"));
    const Cases awaited = awaited_in_order();
    const auto lookalike = std::ranges::find_if(
        awaited, [&](const Case* test) { return also_selects(test->name, name); });
    if (lookalike == awaited.end()) {
      return give_to_awaited(
          not_run("its program ended first; main() must leave the framework's filter as it is"));
    }
    awaited_.erase((*lookalike)->name);
    add_attempt(*lookalike,
                not_run(sformat("its framework cannot tell it from {}; rename one of them", name)),
                true);
    queue_awaited();
  }

  void conclude_from(const EndedInSetUp& end) {
    const bool exit_77_fails = request_.judging != nullptr && request_.judging->exit_77_fails;
    if (asks_to_skip(report_) && end.prefix.empty() && !exit_77_fails)
      return give_to_awaited(result_of_program(report_));
    fail_program(result_of_early_end(
        report_, end.prefix.empty() ? " before it reported any test"
                                    : " in the set-up or the tear-down of " +
                                          end.prefix.substr(0, end.prefix.size() - 1)));
    const CaseResult result = not_run("its program ended in a set-up that this test needs");
    give_to_awaited(result, end.prefix);
    settled_any() ? queue_awaited() : give_to_awaited(result);
  }

  // If no case has begun, as when importing a test file crashes, smaller batches find the cases
  // that can run.
  void conclude_from(const EndedBetweenCases& /*end*/) {
    fail_program(result_of_early_end(
        report_, awaited_.empty() ? after_the_tests : " while no test was running"));
    if (settled_any()) return queue_awaited();
    if (awaited_.size() == 1) return give_to_awaited(not_run("its program ended before it began"));
    queue_awaited(report_.ending.kind == Ending::Kind::timed_out ? parts_after_timeout : 2);
  }

  void conclude_from(const EndedElsewhere& /*end*/) {
    fail_program(result_of_early_end(report_, " before it gave its results"));
    give_to_awaited(
        not_run("its program ended early, and does not say which tests it ran; --isolate tells "
                "them apart"));
  }

  // Rule 4.
  void charge_the_only_case() {
    auto& faults = verdict_.program_results;
    if (faults.empty() || verdict_.attempts.empty() || !is_failure(faults.front().result.outcome) ||
        (report_.running() != nullptr && report_.running()->name != request_.cases.front()->name))
      return;
    Attempt& attempt = verdict_.attempts.back().second;
    CaseResult fault = std::move(faults.front().result);
    if (is_failure(attempt.result.outcome)) {
      attempt.result.message += "\n" + fault.message;
      attempt.result.details.stacks = fault.details.stacks;
    } else {
      add_details(fault.details, attempt.result.details);
      fault.details = std::move(attempt.result.details);
      attempt = {std::move(fault), attempt.origin};
    }
    faults.clear();
  }

  const Request& request_;
  ProcessReport report_;
  double clock_;  // The start of the next attempt, in seconds since the run began.
  Origin origin_;
  BatchVerdict verdict_;
  Awaited awaited_{request_.cases};
  NameIndex unfailed_{request_.cases.size()};  // Cases whose result was no failure.
  std::size_t cases_begun_ = 0;
  bool exit_is_masked_ = false;
  bool case_failed_ = false;          // A requested case has failed.
  bool ran_other_case_ = false;       // The process ran a case that was not requested.
  bool exit_code_explained_ = false;  // A failure that is reported elsewhere accounts for the code.
};

}  // namespace

BatchVerdict judge_batch(const Request& request, ProcessReport report, const Origin& origin,
                         const AttemptLog& log, const RunPolicy& policy) {
  return BatchClassifier(request, std::move(report), origin, log, policy).conclude();
}

CaseResult result_of_early_end(const ProcessReport& report, std::string_view when) {
  const bool started = report.ending.kind != Ending::Kind::not_started;
  return {.outcome = outcome_of_early_end(report.ending),
          .message = sformat("the program {}{}", report.ending.describe(), started ? when : ""),
          .output = report.output,
          .seconds = report.seconds,
          .details = report.details};
}

bool asks_to_skip(const ProcessReport& report) {
  return report.ending.exited_with(exit_code::test_skipped);
}

}  // namespace kpack
