#include "run/explanations.hpp"

#include "base/exit_codes.hpp"
#include "base/format.hpp"

namespace kpack {

CaseResult blame(const ProcessReport& findings, std::string_view when) {
  const bool started = findings.ending.kind != Ending::Kind::not_started;
  return {"", outcome_of_early_end(findings.ending),
          sformat("the program {}{}", findings.ending.describe(), started ? when : ""),
          findings.output, findings.seconds};
}

CaseResult blame_running(const ProcessReport& findings) {
  const CaseResult verdict = blame(findings, " during this test");
  CaseResult result = findings.running.value();
  result.outcome = verdict.outcome;
  result.message = verdict.message;
  return result;
}

CaseResult no_tests(const ProcessReport& findings) {
  return {"", Outcome::failed, "the program has no tests; if it is a helper, --exclude it",
          findings.output};
}

bool asks_to_skip(const ProcessReport& findings) {
  return findings.ending.exited_with(exit_code::test_skipped);
}

std::optional<CaseResult> result_for_all(const ProcessReport& findings, std::size_t cases) {
  if (findings.running) {
    return blame(findings, sformat(" during {}, which it was not asked to run; its main() must "
                                   "leave the filter as it is",
                                   findings.running->name));
  }
  if (findings.place == ProcessReport::Place::set_up) {
    return asks_to_skip(findings) ? result_of_program(findings)
                                  : blame(findings, " before any test began");
  }
  if (findings.place == ProcessReport::Place::tear_down) {
    return blame(findings, " in its global tear-down, before it gave its results");
  }
  if (cases > 1 && findings.ending.kind != Ending::Kind::not_started) return std::nullopt;
  return blame(findings, " before it gave a result for this test");
}

}  // namespace kpack
