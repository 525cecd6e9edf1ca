#include "run/triage.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/format.hpp"
#include "base/user_input.hpp"
#include "run/explanations.hpp"

namespace kpack {
namespace {

// Each step towards a hang costs a whole timeout, so there should be few.
constexpr std::size_t parts_after_timeout = 64;

// Sanitizers and wrappers say by the exit code what they found in cases that passed. A failure or a
// crash hides that, which matters if the run may still end green.
bool may_hide_a_report(const ProcessReport& findings) {
  constexpr int catch2_failure_code = 42;
  const Ending& ending = findings.ending;
  if (ending.exited_with(0) && findings.complete) return false;
  return !findings.complete || findings.wrapped || contains(findings.output, "Sanitizer") ||
         !(ending.exited_with(1) || ending.exited_with(catch2_failure_code));
}

// Whether a filter for the name selects the other too. Catch2's ignores case, and none can quote
// all of its own syntax.
bool also_selects(const std::string& name, const std::string& other) {
  std::string pattern = lower_case(name);
  std::replace_if(
      pattern.begin(), pattern.end(),
      [](char c) {
        return contains(":-,\\", {&c, 1});
      },
      '?');
  return matches_wildcards(pattern, lower_case(other));
}

class BatchClassifier {
 public:
  BatchClassifier(const Request& request, ProcessReport findings, Origin origin,
                  const AttemptLog& ledger, bool may_retry)
      : request_(request),
        findings_(std::move(findings)),
        clock_(origin.start),
        origin_(std::move(origin)) {
    for (const Case* test : request.cases) awaited_.emplace(test->name, test);
    if ((findings_.withdrew || (may_retry && has_failure())) && may_hide_a_report(findings_)) {
      findings_.confirmed_by_report = false;
    }
    for (CaseResult& result : findings_.results) take(std::move(result), ledger);
  }

  Triage conclude(bool isolated) && {
    if (findings_.ending.kind == Ending::Kind::stopped) {
      conclude_stop();
    } else if (findings_.by_prefixes && (strayed_ || (findings_.running && culprit() == nullptr))) {
      triage_.needs_names = true;  // It has cases that it did not list, which may be what ended it.
      queue_lost_and_unreached();
    } else if (findings_.complete) {
      conclude_proper_end(isolated);
    } else {
      conclude_early_end();
    }
    // Were they one batch, each of many true failures would make all the later ones run again.
    queue_in_parts(suspects_, 2);
    return std::move(triage_);
  }

 private:
  [[nodiscard]] bool has_failure() const {
    return culprit() != nullptr ||
           std::any_of(findings_.results.begin(), findings_.results.end(), [&](const auto& result) {
             return is_failure(result.outcome) && awaited_.contains(result.name);
           });
  }

  void take(CaseResult result, const AttemptLog& ledger) {
    const auto awaited = awaited_.find(result.name);
    const bool failed = is_failure(result.outcome);
    if (awaited == awaited_.end()) {
      // Where the filter does not hold, a second try would go the same way.
      strayed_ |= result.began && !result.name.empty();
      exit_explained_ |= failed && (result.name.empty() || ledger.has(result.name));
      if (result.name.empty()) triage_.own.push_back({std::move(result), origin_});
      return;
    }
    const Case* test = awaited->second;
    if (result.outcome == Outcome::not_run) {
      if (!result.message.empty()) add(test, std::move(result), false);
    } else if (findings_.confirmed_by_report || failed) {
      add_verdict(test, std::move(result));
    } else if (!poisoned_ || result.outcome == Outcome::passed) {  // A stop looks like a skip.
      awaited_.erase(awaited);
      lost_.emplace_back(test, std::move(result));
    }
  }

  void add_verdict(const Case* test, CaseResult result) {
    const bool suspect = poisoned_ && findings_.may_be_poisoned && !strayed_ && result.began &&
                         result.outcome != Outcome::passed;
    if (suspect) suspects_.push_back(test);
    poisoned_ |= is_failure(result.outcome);
    awaited_.erase(test->name);
    add(test, std::move(result), !suspect);
  }

  void add(const Case* test, CaseResult result, bool counts) {
    Origin origin = origin_;
    origin.start = std::exchange(clock_, clock_ + result.seconds);
    const std::size_t before = result.began ? begun_++ : 0;
    result.name = std::string();  // The ledger has it.
    triage_.attempts.emplace_back(test,
                                  Attempt{std::move(result), std::move(origin), counts, before});
    progress_ |= counts;
  }

  void add_alike(const Cases& cases, CaseResult result) {
    for (const Case* test : cases) {
      add(test, result, true);
      result.output.clear();  // Once is enough.
      result.seconds = 0;
      result.began = false;
    }
  }

  // The lost cases are a batch of their own, or each crash would make them all run once more.
  void queue_lost_and_unreached() {
    Cases cases;
    for (auto& [test, result] : lost_) {
      cases.push_back(test);
      add(test, std::move(result), false);
    }
    queue_in_parts(cases, 1);
    queue_in_parts(unreached(), 1);
  }

  void queue_in_parts(const Cases& cases, std::size_t parts) {
    const auto size = static_cast<std::ptrdiff_t>((cases.size() + parts - 1) / parts);
    for (auto first = cases.begin(); first != cases.end();) {
      const auto last = first + std::min(size, cases.end() - first);
      triage_.again.emplace_back(std::exchange(first, last), last);
    }
  }

  [[nodiscard]] Cases unreached() const {
    Cases cases;
    std::copy_if(request_.cases.begin(), request_.cases.end(), std::back_inserter(cases),
                 [&](const Case* test) { return awaited_.contains(test->name); });
    return cases;
  }

  [[nodiscard]] const Case* culprit() const {
    const auto found = findings_.running ? awaited_.find(findings_.running->name) : awaited_.end();
    return found != awaited_.end() ? found->second : nullptr;
  }

  void conclude_stop() {
    queue_lost_and_unreached();
    if (const Case* test = culprit()) {
      add(test, blame_running(findings_), false);
    } else if (awaited_.empty() && !findings_.complete) {
      triage_.own.push_back({blame(findings_, " after its tests had finished"), origin_});
    }
  }

  void conclude_proper_end(bool isolated) {
    if ((findings_.stopped_short || !findings_.confirmed_by_report) &&
        (progress_ || request_.stop_at_failure)) {
      triage_.cannot_stop = !progress_;
      queue_lost_and_unreached();
    } else if (!awaited_.empty()) {
      add_alike(unreached(),
                {"", Outcome::failed, "the program gave no result for it", findings_.output});
      exit_explained_ = true;
    }
    const bool exited = findings_.ending.kind == Ending::Kind::exited;
    if (findings_.ending_explained || findings_.ending.exited_with(0) ||
        (exited && (poisoned_ || exit_explained_))) {
      return;
    }
    // A leak report, say, or a crash in a static destructor.
    triage_.ended_badly = true;
    CaseResult result = blame(findings_, " after its tests had finished");
    if (exited) result.outcome = Outcome::failed;
    if (!isolated || triage_.attempts.size() != 1) {
      triage_.own.push_back({std::move(result), origin_});
    } else if (!poisoned_) {
      triage_.attempts.front().second.result = std::move(result);
    }
  }

  void conclude_early_end() {
    triage_.ended_badly = true;
    if (const Case* test = culprit()) {
      awaited_.erase(test->name);
      queue_lost_and_unreached();
      add_verdict(test, blame_running(findings_));
    } else if (poisoned_) {  // The failure may be the cause. If it is not, the next process tells.
      queue_lost_and_unreached();
    } else if (const Case* like = lookalike()) {
      blame_lookalike(like);
    } else if (awaited_.empty() && lost_.empty()) {
      triage_.own.push_back({blame(findings_, " after its tests had finished"), origin_});
    } else if (auto result = result_for_all(findings_, request_.cases.size())) {
      triage_.ended_badly = is_failure(result->outcome);
      for (const auto& lost : lost_) awaited_.emplace(lost.first->name, lost.first);
      add_alike(unreached(), std::move(*result));
    } else {
      split();
    }
  }

  // The case whose name let in the one that was running.
  [[nodiscard]] const Case* lookalike() const {
    if (!findings_.running) return nullptr;
    const auto found = std::find_if(
        request_.cases.begin(), request_.cases.end(),
        [&](const Case* test) { return also_selects(test->name, findings_.running->name); });
    return found != request_.cases.end() ? *found : nullptr;
  }

  void blame_lookalike(const Case* test) {
    const bool unsettled =
        awaited_.erase(test->name) +
            std::erase_if(lost_, [&](const auto& lost) { return lost.first == test; }) >
        0;
    queue_lost_and_unreached();
    if (!unsettled) return;
    add_verdict(test, blame(findings_, sformat(" during {}, which its framework's filter cannot "
                                               "tell from this test; rename one of them",
                                               findings_.running->name)));
  }

  void split() {
    const bool timed_out = findings_.ending.kind == Ending::Kind::timed_out;
    triage_.mystery = {blame(findings_,
                             " outside any test that it named, but not when its tests "
                             "ran in smaller groups")};
    if (timed_out && findings_.results.empty()) {
      triage_.mystery->seconds_to_explain = findings_.seconds * 0.9;
    }
    queue_lost_and_unreached();
    if (triage_.again.size() > 1 || progress_) return;
    triage_.again.clear();
    queue_in_parts(request_.cases, timed_out ? parts_after_timeout : 2);
  }

  const Request& request_;
  ProcessReport findings_;
  double clock_;
  Origin origin_;
  Triage triage_;
  std::unordered_map<std::string_view, const Case*> awaited_;
  std::vector<std::pair<const Case*, CaseResult>> lost_;  // They seemed not to fail.
  Cases suspects_;
  std::size_t begun_ = 0;
  bool progress_ = false;  // Some attempt counts.
  bool poisoned_ = false;  // Some case of ours has failed.
  bool strayed_ = false;   // It ran a case that it was not given.
  bool exit_explained_ = false;
};

}  // namespace

Triage triage(const Request& request, ProcessReport findings, const Origin& origin,
              const AttemptLog& ledger, const RunPolicy& policy) {
  return BatchClassifier(request, std::move(findings), origin, ledger, policy.retries > 0)
      .conclude(policy.isolate);
}

}  // namespace kpack
