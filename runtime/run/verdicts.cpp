#include "run/verdicts.hpp"

#include <algorithm>
#include <iterator>
#include <unordered_map>
#include <variant>

#include "base/exit_codes.hpp"
#include "base/format.hpp"
#include "base/user_input.hpp"

namespace kpack {
namespace {

// Each step of the search for a hang costs a whole timeout, so the search splits into many parts.
constexpr std::size_t parts_after_timeout = 64;
constexpr std::string_view after_the_tests = " after its tests had finished";

// Sanitizers and wrappers use the exit code to report what they found in cases that passed. Returns
// whether a failure or a crash may have hidden such a report.
bool may_mask_exit_code(const ProcessReport& report) {
  constexpr int catch2_failure_code = 42;
  const Ending& ending = report.ending;
  if (ending.exited_with(0) && report.finished()) return false;
  return !report.finished() || report.exit_code_is_foreign ||
         contains(report.output, "Sanitizer") ||
         !(ending.exited_with(1) || ending.exited_with(catch2_failure_code));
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

class BatchClassifier {
 public:
  BatchClassifier(const Request& request, ProcessReport report, Origin origin,
                  const AttemptLog& log, const RunPolicy& policy)
      : request_(request),
        report_(std::move(report)),
        isolated_(policy.isolate),
        clock_(origin.start),
        origin_(std::move(origin)) {
    for (const Case* test : request.cases) awaited_.emplace(test->name, test);
    // A masked exit code matters only if the run can still end green, as it can after a retry.
    const bool may_end_green =
        report_.early_stop == EarlyStop::inside_case || (policy.retries > 0 && has_failure());
    if (may_end_green && may_mask_exit_code(report_)) report_.evidence = Evidence::masked_exit;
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
    } else if (report_.filter_had_prefixes && (ran_other_case_ || ended_in_other_case)) {
      // A prefix matched a case that the program had not listed, which may have done any harm.
      verdict_.needs_full_names = true;
      queue_unsettled();
    } else {
      verdict_.ended_badly = !report_.finished();
      std::visit([this](const auto& end) { this->conclude_from(end); }, report_.framework_end);
    }
    // In a single batch, each of many true failures would make all the later suspects run again.
    queue_in_parts(suspects_, 2);
    return std::move(verdict_);
  }

 private:
  [[nodiscard]] bool has_failure() const {
    return running_case() != nullptr ||
           std::ranges::any_of(report_.results, [&](const CaseResult& result) {
             return is_failure(result.outcome) && awaited_.contains(result.name);
           });
  }

  // The requested case that was running when the process ended, or null.
  [[nodiscard]] const Case* running_case() const {
    const CaseResult* running = report_.running();
    const auto found = running != nullptr ? awaited_.find(running->name) : awaited_.end();
    return found != awaited_.end() ? found->second : nullptr;
  }

  [[nodiscard]] CaseResult result_of_running_case() const {
    const CaseResult verdict = result_of_early_end(report_, " during this test");
    CaseResult result = *report_.running();
    result.outcome = verdict.outcome;
    result.message = verdict.message;
    add_details(report_.details, result.details);
    return result;
  }

  // Rule 1.
  void take_result(CaseResult result, const AttemptLog& log) {
    const auto awaited = awaited_.find(result.name);
    const bool failed = is_failure(result.outcome);
    if (awaited == awaited_.end()) {
      ran_other_case_ |= result.began && !result.name.empty();
      exit_code_explained_ |= failed && (result.name.empty() || log.has(result.name));
      if (result.name.empty()) verdict_.program_results.push_back({std::move(result), origin_});
      return;
    }
    const Case* test = awaited->second;
    if (result.outcome == Outcome::not_run) {
      if (!result.message.empty()) add_attempt(test, std::move(result), false);
    } else if (report_.evidence == Evidence::confirmed || failed) {
      add_verdict(test, std::move(result));
    } else if (!case_failed_ || result.outcome == Outcome::passed) {
      // A skip after a failure is left out here, since a stop at that failure looks the same.
      awaited_.erase(awaited);
      unconfirmed_.emplace_back(test, std::move(result));
    }
  }

  // Rule 2. A program that ignores its filter would do the same again, so its verdicts all count.
  void add_verdict(const Case* test, CaseResult result) {
    const bool suspect = case_failed_ && report_.may_have_used_gpu && !ran_other_case_ &&
                         result.began && result.outcome != Outcome::passed;
    if (suspect) suspects_.push_back(test);
    case_failed_ |= is_failure(result.outcome);
    awaited_.erase(test->name);
    add_attempt(test, std::move(result), !suspect);
  }

  void add_attempt(const Case* test, CaseResult result, bool counts) {
    Origin origin = origin_;
    origin.start = std::exchange(clock_, clock_ + result.seconds);
    const std::size_t before = result.began ? cases_begun_++ : 0;
    result.name = std::string();  // The AttemptLog has the name.
    verdict_.attempts.emplace_back(test,
                                   Attempt{std::move(result), std::move(origin), counts, before});
    any_attempt_counts_ |= counts;
  }

  // Gives `result` to every case that has none yet. Only the first gets the output and the time.
  void add_for_awaited(CaseResult result) {
    for (const Case* test : awaited_in_order()) {
      add_attempt(test, result, true);
      result.output.clear();
      result.seconds = 0;
      result.began = false;
    }
  }

  [[nodiscard]] Cases awaited_in_order() const {
    Cases cases;
    std::ranges::copy_if(request_.cases, std::back_inserter(cases),
                         [&](const Case* test) { return awaited_.contains(test->name); });
    return cases;
  }

  // The unconfirmed cases get a batch of their own, or each later crash would make them run again.
  void queue_unsettled() {
    Cases cases;
    for (auto& [test, result] : unconfirmed_) {
      cases.push_back(test);
      add_attempt(test, std::move(result), false);
    }
    queue_in_parts(cases, 1);
    queue_in_parts(awaited_in_order(), 1);
  }

  void queue_in_parts(const Cases& cases, std::size_t parts) {
    const auto size = static_cast<std::ptrdiff_t>((cases.size() + parts - 1) / parts);
    for (auto first = cases.begin(); first != cases.end();) {
      const auto last = first + std::min(size, cases.end() - first);
      verdict_.run_again.emplace_back(std::exchange(first, last), last);
    }
  }

  // The runner ended the process, because the whole run is stopping.
  void conclude_stopped_run() {
    queue_unsettled();
    if (const Case* test = running_case()) {
      add_attempt(test, result_of_running_case(), false);
    } else if (awaited_.empty() && !report_.finished()) {
      verdict_.program_results.push_back({result_of_early_end(report_, after_the_tests), origin_});
    }
  }

  void conclude_from(const Finished& end) {
    const bool left_cases =
        report_.early_stop != EarlyStop::none || report_.evidence != Evidence::confirmed;
    if (left_cases && (any_attempt_counts_ || request_.stop_at_failure)) {
      verdict_.cannot_stop = !any_attempt_counts_;
      queue_unsettled();
    } else if (!awaited_.empty()) {
      add_for_awaited({"", Outcome::failed, "the program gave no result for it", report_.output});
      exit_code_explained_ = true;
    }
    const bool exited = report_.ending.kind == Ending::Kind::exited;
    if (end.exit_code_explained || report_.ending.exited_with(0) ||
        (exited && (case_failed_ || exit_code_explained_))) {
      return;
    }
    // Rule 4, as for a leak report or a crash in a static destructor. With --isolate, the fault
    // belongs to the process's only case.
    verdict_.ended_badly = true;
    CaseResult result = result_of_early_end(report_, after_the_tests);
    if (exited) result.outcome = Outcome::failed;
    if (!isolated_ || verdict_.attempts.size() != 1) {
      verdict_.program_results.push_back({std::move(result), origin_});
    } else if (!case_failed_) {
      verdict_.attempts.front().second.result = std::move(result);
    }
  }

  // Rule 3.
  void conclude_from(const EndedInCase& end) {
    const std::string& name = end.running.name;
    const auto lookalike = std::ranges::find_if(
        request_.cases, [&](const Case* test) { return also_selects(test->name, name); });
    if (const Case* test = running_case()) {
      awaited_.erase(test->name);
      queue_unsettled();
      add_verdict(test, result_of_running_case());
    } else if (!case_failed_ && lookalike != request_.cases.end()) {
      charge_lookalike(*lookalike, name);
    } else {
      const char* why =
          ", which it was not asked to run; its main() must leave the filter as it is";
      conclude_outside_cases(result_of_early_end(report_, " during " + name + why));
    }
  }

  void conclude_from(const EndedInSetUp& /*end*/) {
    if (asks_to_skip(report_)) return conclude_outside_cases(result_of_program(report_));
    conclude_outside_cases(result_of_early_end(report_, " before any test began"));
  }

  void conclude_from(const EndedInTearDown& /*end*/) {
    conclude_outside_cases(
        result_of_early_end(report_, " in its global tear-down, before it gave its results"));
  }

  void conclude_from(const EndedElsewhere& /*end*/) {
    if (request_.cases.size() > 1 && report_.ending.kind != Ending::Kind::not_started) {
      return conclude_outside_cases(std::nullopt);
    }
    conclude_outside_cases(result_of_early_end(report_, " before it gave a result for this test"));
  }

  // The process ended early, and not in a requested case. `result_for_all` is what each unsettled
  // case gets if a smaller batch would end the same way. Without that result, the batch is split.
  void conclude_outside_cases(std::optional<CaseResult> result_for_all) {
    if (case_failed_) {  // That failure may be the cause. If not, the next process will show it.
      queue_unsettled();
    } else if (awaited_.empty() && unconfirmed_.empty()) {
      verdict_.program_results.push_back({result_of_early_end(report_, after_the_tests), origin_});
    } else if (result_for_all) {
      verdict_.ended_badly = is_failure(result_for_all->outcome);
      for (const auto& each : unconfirmed_) awaited_.emplace(each.first->name, each.first);
      add_for_awaited(std::move(*result_for_all));
    } else {
      split_batch();
    }
  }

  // The filter for `test` also let in the case `running`, in which the process ended.
  void charge_lookalike(const Case* test, const std::string& running) {
    const std::size_t removed =
        awaited_.erase(test->name) +
        std::erase_if(unconfirmed_, [&](const auto& each) { return each.first == test; });
    queue_unsettled();
    if (removed == 0) return;  // The case has a confirmed verdict already.
    const char* why =
        ", which its framework's filter cannot tell from this test; rename one of them";
    add_verdict(test, result_of_early_end(report_, " during " + running + why));
  }

  void split_batch() {
    const bool timed_out = report_.ending.kind == Ending::Kind::timed_out;
    verdict_.unattributed = {result_of_early_end(
        report_, " outside any test that it named, but not when its tests ran in smaller groups")};
    if (timed_out && report_.results.empty()) {
      verdict_.unattributed->seconds_to_explain = report_.seconds * 0.9;
    }
    queue_unsettled();
    if (verdict_.run_again.size() > 1 || any_attempt_counts_) return;  // The batch has shrunk.
    verdict_.run_again.clear();
    queue_in_parts(request_.cases, timed_out ? parts_after_timeout : 2);
  }

  const Request& request_;
  ProcessReport report_;
  bool isolated_;
  double clock_;  // The start of the next attempt, in seconds since the run began.
  Origin origin_;
  BatchVerdict verdict_;
  std::unordered_map<std::string_view, const Case*> awaited_;    // Cases with no result yet.
  std::vector<std::pair<const Case*, CaseResult>> unconfirmed_;  // They seemed to pass or skip.
  Cases suspects_;  // They failed or skipped after another case had failed.
  std::size_t cases_begun_ = 0;
  bool any_attempt_counts_ = false;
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
