// The attempts at each selected case of one suite, and the one outcome that they come to.
//
// A case runs once in each round. A failure is retried until it passes or has no retries left, and
// the case fails if any round does.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "frameworks/framework.hpp"
#include "run/events.hpp"
#include "run/policy.hpp"

namespace kpack {

class AttemptLog {
 public:
  // `settled` gets each case once, without its suite.
  AttemptLog(std::vector<Case> cases, const RunPolicy& policy,
             std::function<void(CaseFinished)> settled);
  AttemptLog(const AttemptLog&) = delete;
  AttemptLog& operator=(const AttemptLog&) = delete;
  ~AttemptLog() = default;

  [[nodiscard]] bool has(std::string_view name) const { return names_.contains(name); }
  [[nodiscard]] Cases unsettled() const;

  enum class Effect { none, retry, first_failure };
  Effect record(const Case& test, Attempt attempt);
  // For a case that is not to run at all.
  void settle_as_skipped(const Case& test, const std::string& reason);
  // Nothing more will run. What was seen stands, even if it did not count, and the rest is not run.
  void close();

 private:
  struct Entry {
    std::vector<Attempt> attempts;
    std::optional<std::size_t> failure;   // The attempt that awaits a retry.
    std::optional<std::size_t> decisive;  // The worst of those that ended a round.
    std::size_t retries = 0;              // In this round.
    std::size_t rounds = 0;
    std::size_t failed_rounds = 0;
    bool flaky = false;
    bool settled = false;
  };

  Entry& entry_of(const Case& test);
  Effect count_last(Entry& entry, bool may_retry) const;
  static Effect end_round(Entry& entry, std::size_t attempt);
  [[nodiscard]] CaseResult verdict_of(const Entry& entry) const;
  void settle(Entry& entry, CaseResult result);

  std::vector<Case> cases_;
  std::vector<Entry> entries_;
  std::unordered_set<std::string_view> names_;
  const RunPolicy& policy_;
  std::function<void(CaseFinished)> settled_;
};

}  // namespace kpack
