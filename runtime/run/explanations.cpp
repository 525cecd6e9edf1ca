#include "run/explanations.hpp"

#include <utility>

#include "base/exit_codes.hpp"
#include "base/format.hpp"
#include "frameworks/excerpt.hpp"

namespace kpack {

CaseResult blame(std::string name, const Findings& findings, std::string_view when) {
  const bool started = findings.ending.kind != Ending::Kind::not_started;
  return {std::move(name), started ? Outcome::crashed : Outcome::not_started,
          sformat("the program {}{}", findings.ending.describe(), started ? when : ""),
          findings.output, findings.seconds};
}

bool asks_to_skip(const Findings& findings) {
  return findings.ending.exited_with(exit_code::test_skipped);
}

CaseResult skip(const Findings& findings) {
  const std::string reason = last_line_of(findings.output);
  return {"", Outcome::skipped,
          reason.empty() ? "the program " + findings.ending.describe() : reason};
}

std::optional<CaseResult> result_for_all(const Findings& findings, std::size_t cases) {
  if (findings.running) {
    return blame("", findings,
                 sformat(" during {}, which it was not asked to run; its main() must leave "
                         "--gtest_filter as it is",
                         findings.running->name));
  }
  if (findings.place == Findings::Place::set_up) {
    return asks_to_skip(findings) ? skip(findings) : blame("", findings, " before any test began");
  }
  if (findings.place == Findings::Place::tear_down) {
    return blame("", findings, " in its global tear-down, before it gave its results");
  }
  if (cases > 1 && findings.ending.kind != Ending::Kind::not_started) return std::nullopt;
  return blame("", findings, " before it gave a result for this test");
}

CaseResult no_tests(const Findings& findings) {
  return {"", Outcome::failed, "the program has no tests; if it is a helper, --exclude it",
          findings.output};
}

}  // namespace kpack
