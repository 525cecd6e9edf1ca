#include "frameworks/excerpt.hpp"
#include "frameworks/gtest_console.hpp"
#include "frameworks/gtest_report.hpp"
#include "frameworks/gtest_verdicts.hpp"
#include "support.hpp"

namespace kpack {
namespace {

TEST(Excerpt, KeepsBothEnds) {
  Excerpt excerpt;
  excerpt.add("first");
  EXPECT_EQ(excerpt.text(), "first");
  for (int i = 0; i < 1000; ++i) excerpt.add(std::string(1000, 'x'));
  excerpt.add("last");
  EXPECT_TRUE(excerpt.text().starts_with("firstx"));
  EXPECT_TRUE(excerpt.text().ends_with("xlast"));
  EXPECT_LT(excerpt.text().size(), 2 * Excerpt::kept_at_each_end + 100);
}

TEST(GtestConsole, ReadsTheSameHoweverTheOutputIsCut) {
  constexpr std::string_view output =
      "[ RUN      ] A.One\nquiet\n[       OK ] A.One (0 ms)\n"
      "[ RUN      ] A.Two/0\n[       OK ] A.Two (0 ms)\nno newline[  FAILED  ] A.Two/0, where "
      "GetParam() = 1 (0 ms)\n"
      "[ RUN      ] A.Three\n[ RUN      ] Nested.Case\nlast words";
  for (std::size_t step = 1; step < output.size(); ++step) {
    GtestConsole console;
    for (std::size_t at = 0; at < output.size(); at += step) console.read(output.substr(at, step));
    EXPECT_EQ(console.output_of("A.One"), "");
    EXPECT_EQ(console.output_of("A.Two/0"), "[       OK ] A.Two (0 ms)\nno newline");
    EXPECT_EQ(console.running().value_or(CaseResult{}).output,
              "[ RUN      ] Nested.Case\nlast words");
    EXPECT_EQ(console.current_case(), "A.Three");
  }
}

TEST(GtestReport, OnlyAWholeFileCounts) {
  const std::string xml =
      R"(<testsuites><testsuite name="A"><testcase name="B" status="run" time="1.5"/></testsuite></testsuites>)";
  for (std::size_t size = 0; size < xml.size(); ++size) {
    EXPECT_FALSE(parse_gtest_report(xml.substr(0, size))) << size;
  }
  const CaseResult result = parse_gtest_report(xml).value().at(0).result;
  EXPECT_EQ(result.name, "A.B");
  EXPECT_EQ(result.outcome, Outcome::passed);
  EXPECT_EQ(result.seconds, 1.5);
}

TEST(GtestReport, ACaseThatNeverBeganIsNoPassInAnyTimeZone) {
  const auto outcome_at = [](const std::string& time) {
    const std::string test = R"(<testcase name="B" result="completed" timestamp=")" + time + "\"/>";
    return parse_gtest_report("<testsuites><testsuite>" + test + "</testsuite></testsuites>")
        .value()
        .at(0)
        .result.outcome;
  };
  EXPECT_EQ(outcome_at("1970-01-01T05:30:00.000"), Outcome::not_run);
  EXPECT_EQ(outcome_at("1969-12-31T16:00:00"), Outcome::not_run);
  EXPECT_EQ(outcome_at("1969-12-31T23:15:30.000"), Outcome::not_run);
  EXPECT_EQ(outcome_at("1970-01-01T00:04:12.345"), Outcome::passed);  // A board with no clock.
}

// In the form that GoogleTest 1.18 gives it. Debian 12's ignores a skip in SetUpTestSuite.
TEST(GtestVerdicts, ASetUpThatSkipsIsNoFailureBesideOne) {
  GtestConsole console;
  console.read(
      "[----------] 1 test from Multi\nn.cpp:3: Skipped\nneeds 2 GPUs\n\n"
      "[ RUN      ] Multi.A\nn.cpp:5: Skipped\n\n[  SKIPPED ] Multi.A (0 ms)\n");
  const std::string xml = R"(<testsuites><testsuite name="Multi">
    <testcase name="A" result="skipped" timestamp="1970-01-01T00:00:00.000">
      <skipped message="n.cpp:5&#x0A;"/></testcase></testsuite>
    <testsuite name="Other"><testcase name="B"><failure message="wrong"/></testcase></testsuite>
  </testsuites>)";
  const auto results = gtest_verdicts(parse_gtest_report(xml).value(), console, false, "");
  ASSERT_EQ(results.size(), 2U);
  EXPECT_EQ(results[0].outcome, Outcome::skipped);
  EXPECT_EQ(results[0].message, "needs 2 GPUs");
  EXPECT_EQ(results[1].outcome, Outcome::failed);
}

TEST(GtestReport, TheConsoleListSurvivesChatter) {
  EXPECT_EQ(
      parse_gtest_console_list("Running main() from gtest_main.cc\n  indented\nA.\n  One\n  Two/0  "
                               "# GetParam() = 1 2\nT/0.  # TypeParam = int\n  Three\n"),
      (Strings{"A.One", "A.Two/0", "T/0.Three"}));
}

}  // namespace
}  // namespace kpack
