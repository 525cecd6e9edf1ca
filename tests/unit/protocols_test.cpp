// The adapters for the GNU exit codes and for TAP.
#include <csignal>

#include "frameworks/framework.hpp"
#include "support.hpp"

namespace kpack {
namespace {

class Protocols : public InFolder {
 protected:
  // Gives the adapter `output` in pieces of `step` bytes.
  [[nodiscard]] CaseResult judge(const char* framework, const Judging& rules, const Ending& ending,
                                 std::string_view output = {}, std::size_t step = 1) const {
    const Request request{.judging = &rules};
    Command command;
    const auto session = framework_named(framework).start(request, at("scratch"), command);
    for (std::size_t at = 0; at < output.size(); at += step) session->read(output.substr(at, step));
    ProcessReport report{.ending = ending};
    session->finish(report);
    return report.results.at(0);
  }

  static std::string verdict_of(const CaseResult& result) {
    return std::string(result.is_expected_failure ? "expected" : to_string(result.outcome));
  }

  [[nodiscard]] std::string gnu(const Ending& ending, const Judging& rules = {}) const {
    return verdict_of(judge("gnu", rules, ending));
  }

  [[nodiscard]] std::string tap(std::string_view output, const Judging& rules = {},
                                int code = 0) const {
    return verdict_of(judge("tap", rules, {.number = code}, output));
  }
};

TEST_F(Protocols, AnExpectedFailureExcusesNoHardErrorAndNoTimeout) {
  const Judging inverted{.will_fail = true};
  EXPECT_EQ(gnu({.number = 0}, inverted), "failed");
  EXPECT_EQ(gnu({.number = 1}, inverted), "expected");
  EXPECT_EQ(gnu({.number = 77}, inverted), "skipped");
  EXPECT_EQ(gnu({.number = 99}, inverted), "failed");
  EXPECT_EQ(gnu({.number = 99}, {.will_fail = true, .options = {"no-hard-errors"}}), "expected");
  EXPECT_EQ(gnu({Ending::Kind::signalled, SIGSEGV}, inverted), "expected");
  EXPECT_EQ(gnu({Ending::Kind::signalled, SIGSEGV}), "crashed");
  EXPECT_EQ(gnu({Ending::Kind::timed_out}, inverted), "timed_out");
  EXPECT_EQ(gnu({Ending::Kind::not_started}, inverted), "not_started");
  EXPECT_EQ(judge("tap", inverted, {Ending::Kind::timed_out}, "not ok\n").outcome,
            Outcome::timed_out);
}

TEST_F(Protocols, MesonAndAutomakeReadTapTheirOwnWays) {
  struct Row {
    const char* output;
    const char* meson;
    const char* automake;
  };
  for (const auto& [output, meson, automake] : std::initializer_list<Row>{
           {"1..2\nok 1\nok 2\n", "passed", "passed"},
           {"ok\nnot ok\n1..2\n", "failed", "failed"},
           {"", "skipped", "failed"},
           {"ok 1\n", "passed", "failed"},
           {"1..0 # SKIP\n", "skipped", "skipped"},
           {"1..2\n", "failed", "failed"},
           {"1..1\nok\nok\n", "failed", "failed"},
           {"1..1\nok\n1..1\n", "failed", "failed"},
           {"ok\n1..2\nok\n", "failed", "failed"},
           {"1..2\nok 2\nok 1\n", "passed", "failed"},
           {"1..2\nok 1\nok 1\n", "failed", "failed"},
           {"1..1\nok 99999999999999999999999\n", "failed", "failed"},
           {"1..1\nok # skip\n", "skipped", "skipped"},
           {"1..1\nok # skipped\n", "skipped", "passed"},
           {"1..1\nnot ok # SKIP\n", "failed", "failed"},
           {"1..1\nnot ok # TODO\n", "passed", "passed"},
           {"1..1\nnot ok # TODOS\n", "failed", "failed"},
           {"1..1\nok # TODO\n", "failed", "failed"},
           {"1..1\nnot ok #5 # TODO\n", "failed", "passed"},
           {"1..1\nnot ok \\# TODO\n", "passed", "failed"},
           {"1..1\nok\nokay\n", "failed", "passed"},
           {"1..1\nok\n  not ok\n", "passed", "passed"},
           {"1..1\nok\nBail out!\n", "failed", "failed"},
           {"1..1\nok\n Bail out!\n", "passed", "failed"},
           {"1..1\nok", "passed", "failed"},
           {"1..1\r\nok\r\n", "passed", "failed"},
           {"1..1\nTAP version 13\nok\n", "failed", "passed"},
           {"TAP version 13\nok\n ---\n a: 1\n ...\n1..1\n", "passed", "passed"},
           {"TAP version 13\nok\n ---\n1..1\n", "failed", "passed"},
       }) {
    EXPECT_EQ(tap(output), meson) << output;
    EXPECT_EQ(tap(output, {.options = {"automake"}}), automake) << output;
  }
}

TEST_F(Protocols, MesonInvertsTheProgramAndAutomakeEachPoint) {
  const Judging meson{.will_fail = true};
  const Judging automake{.will_fail = true, .options = {"automake"}};
  EXPECT_EQ(tap("1..2\nok\nnot ok\n", meson), "expected");
  EXPECT_EQ(tap("1..2\nok\nnot ok\n", automake), "failed");
  EXPECT_EQ(tap("1..1\nnot ok\n", automake), "expected");
  EXPECT_EQ(tap("1..1\nok\n", meson), "failed");
  EXPECT_EQ(tap("1..2\nnot ok\n", meson), "failed");
  EXPECT_EQ(tap("1..1\nnot ok\n", meson, 1), "expected");
  EXPECT_EQ(tap("1..1\nnot ok\n", automake, 1), "failed");
}

TEST_F(Protocols, TheExitStatusCountsBesideTap) {
  EXPECT_EQ(tap("1..1\nok\n", {}, 77), "failed");
  EXPECT_EQ(tap("1..1\nok\n", {.options = {"automake"}}, 1), "failed");
  EXPECT_EQ(tap("1..1\nok\n", {.options = {"automake", "ignore-exit"}}, 1), "passed");
}

TEST_F(Protocols, TapOfAnySizeGivesAShortMessageAndNoFalsePass) {
  std::string many;
  for (int point = 0; point < 10'000; ++point) many += "not ok - sum\n";
  const std::string message = judge("tap", {}, {}, many, 4096).message;
  EXPECT_TRUE(contains(message, "not ok - sum\nand 9980 more\n10000 test points: 0 passed"));
  EXPECT_LT(message.size(), 1000U);
  const std::string long_line = "ok " + std::string(3'000'000, 'x') + " # TODO\n";
  EXPECT_EQ(judge("tap", {}, {}, long_line, 4096).outcome, Outcome::failed);
  EXPECT_EQ(judge("tap", {}, {}, "# " + long_line + "ok\n", 4096).outcome, Outcome::passed);
}

}  // namespace
}  // namespace kpack
