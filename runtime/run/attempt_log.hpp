// Records the attempts at each selected case of one suite, and settles the case's single outcome.
//
// A case runs once in each round of --repeat. Within a round, a failed case is retried until it
// passes or has no retries left. The case fails if any round fails.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "frameworks/framework.hpp"
#include "frameworks/name_index.hpp"
#include "run/events.hpp"
#include "run/policy.hpp"

namespace kpack {

class AttemptLog {
 public:
  // `settled` is called once for each case, with an event whose suite is not filled in yet.
  AttemptLog(std::vector<Case> cases, const RunPolicy& policy,
             std::function<void(CaseFinished)> settled);
  AttemptLog(const AttemptLog&) = delete;
  AttemptLog& operator=(const AttemptLog&) = delete;

  [[nodiscard]] bool has(std::string_view name) const { return names_.contains(name); }
  [[nodiscard]] Cases unsettled() const;

  enum class Effect {
    none,
    retry,
    first_failure,
    contradiction,  // The case failed when it ran again, and keeps its better first result.
  };
  Effect record(const Case& test, Attempt attempt);
  // Lets the attempt that is in doubt count, without a second.
  Effect accept_doubtful(const Case& test);
  // Settles a case that will not run at all.
  void settle_as_skipped(const Case& test, const std::string& reason);
  // Settles every remaining case, because nothing more will run. An attempt that was in doubt
  // stands. A case with no attempt is reported as not run.
  void close();

 private:
  struct Entry {
    std::vector<Attempt> attempts;
    std::optional<std::size_t> failure;   // The attempt that awaits a retry.
    std::optional<std::size_t> in_doubt;  // The attempt that awaits a second, in a fresh process.
    std::optional<std::size_t> decisive;  // The worst attempt that ended a round.
    std::size_t retries = 0;              // Retries used in this round.
    std::size_t rounds = 0;
    std::size_t failed_rounds = 0;
    bool flaky = false;
    bool settled = false;
  };

  Entry& entry_of(const Case& test) {
    return entries_[static_cast<std::size_t>(&test - cases_.data())];
  }
  Effect count(Entry& entry, std::size_t last, bool may_retry) const;
  static Effect end_round(Entry& entry, std::size_t attempt);
  [[nodiscard]] CaseResult verdict_of(const Entry& entry) const;
  void settle(Entry& entry, CaseResult result);

  std::vector<Case> cases_;
  std::vector<Entry> entries_;
  NameIndex names_;
  const RunPolicy& policy_;
  std::function<void(CaseFinished)> settled_;
};

}  // namespace kpack
