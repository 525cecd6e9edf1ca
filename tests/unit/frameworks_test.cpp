#include "frameworks/framework.hpp"
#include "frameworks/gtest_events.hpp"
#include "frameworks/gtest_output.hpp"
#include "frameworks/name_index.hpp"
#include "frameworks/process_output.hpp"
#include "frameworks/streamed_session.hpp"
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

TEST(NameIndex, NumbersEachNameOnceAsItGrows) {
  const auto name_of = [](std::size_t number) { return number == 0 ? "" : std::to_string(number); };
  NameIndex names;
  for (std::size_t number = 0; number < 5000; ++number) {
    ASSERT_FALSE(names.find(name_of(number)));
    ASSERT_EQ(names.add(name_of(number)), std::pair(number, true));
    ASSERT_EQ(names.add(name_of(number / 2)), std::pair(number / 2, false));
    ASSERT_EQ(names.find(name_of(number / 3)), number / 3);
    ASSERT_EQ(names[number / 3], name_of(number / 3));
  }
  EXPECT_EQ(names.size(), 5000U);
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
    EXPECT_EQ(console.result_of("A.One")->output, "");
    EXPECT_EQ(console.result_of("A.Two/0")->output, "[       OK ] A.Two (0 ms)\nno newline");
    EXPECT_EQ(console.running().value_or(CaseResult{}).output,
              "[ RUN      ] Nested.Case\nlast words");
    EXPECT_EQ(console.current_case(), "A.Three");
  }
}

TEST(GtestEvents, ReadTheSameHoweverTheFileIsCut) {
  const std::string text =
      "event=TestProgramStart\nevent=TestCaseStart&name=A\n"
      "event=TestStart&name=x&passed=0\nevent=TestEnd&passed=1&elapsed_time=20ms\n"
      "event=TestStart&name=Fails\n"
      "event=TestPartResult&file=a.cpp&line=7&message=Value of: a %3D%3D 1%0A\n"
      "event=TestEnd&passed=0&elapsed_time=0ms\nevent=TestStart&name=Unknown\n"
      "event=TestPartResult&file=a.cpp&line=9&message=no device\n"
      "event=TestEnd&passed=0&elapsed_time=0ms\nevent=TestStart&name=Last\n";
  for (std::size_t cut = 0; cut < text.size(); ++cut) {
    GtestEvents events;
    events.read(text.substr(0, cut));
    events.read(text.substr(cut));
    Strings seen;
    for (const CaseResult& result : events.results({}))
      seen.push_back(result.name + " " + std::string(to_string(result.outcome)));
    ASSERT_EQ(join(seen, ", "), "A.x&passed=0 passed, A.Fails failed, A.Unknown not_run");
    ASSERT_EQ(events.results({})[1].message, "a.cpp:7\nValue of: a == 1");
    ASSERT_EQ(events.current_case(), "A.Last");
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
    const std::string test =
        R"(<testcase name="B" status="run" result="completed" timestamp=")" + time + "\"/>";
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
  const auto results = gtest_verdicts(parse_gtest_report(xml).value(), console, "");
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

// Reads `xml` in pieces of `step` bytes, and describes each element as "Name(name text ok)".
std::string events_in(std::string_view xml, std::size_t step) {
  std::string seen;
  XmlStream stream([&](const XmlElement& start) { seen += start.name + "(" + start["name"]; },
                   [&](const XmlElement& end) { seen += end.text + end["ok"] + ")"; });
  for (std::size_t at = 0; at < xml.size(); at += step) stream.read(xml.substr(at, step));
  return seen;
}

void expect_events(std::string_view xml, const std::string& expected) {
  for (std::size_t step = 1; step <= xml.size(); ++step)
    ASSERT_EQ(events_in(xml, step), expected) << "in pieces of " << step;
}

TEST(XmlStream, ReadsTheSameHoweverTheFileIsCut) {
  expect_events(
      "<?xml version=\"1.0\"?>\n<Run><!-- a note --><Case name=\"a>b &quot;c&quot;\n\">\n"
      "<Text> 1 &lt; 2 /> </Text><End ok=\"true\"/></Case><Case name=\"cut",
      "Run(Case(a>b \"c\"\nText(1 < 2 />)End(true))");
}

TEST(XmlStream, KeepsEveryByteOfNamesAndText) {
  std::string bytes = "]]>\xED\xA0\x80\xEF\xBF\xBF\r\n";
  for (int byte = 0; byte < 256; ++byte) {
    if (byte != '<' && byte != '&' && byte != '"') bytes += static_cast<char>(byte);
  }
  expect_events("<A name=\"" + bytes + "\">" + bytes + "</A><B/>", "A(" + bytes + bytes + ")B()");
}

TEST(XmlStream, ReportsATagAsSoonAsItIsWhole) {
  std::size_t ended = 0;
  XmlStream stream([](const XmlElement& /*start*/) {}, [&](const XmlElement& /*end*/) { ++ended; });
  stream.read("<A name=\"" + std::string(100'000, 'x'));
  stream.read(">");
  stream.read("\"/>");
  EXPECT_EQ(ended, 1U);
}

TEST(XmlStream, GoesOnAfterAForkedChildClosedEverything) {
  expect_events(R"(<Run><Case></Case></Run><End ok="1"/></Case><Case></Case></Run>)",
                "Run(Case())End(1))Case())");
}

TEST(XmlStream, ResumesAfterATornTagAndTakesNoTextForATag) {
  expect_events(R"(<A><Torn name="x<B ok="1"/><C>&lt;End ok="1"/></C>&bad;<D/></A>)",
                R"(A(B(1)C(<End ok="1"/>)D()))");
}

TEST(XmlStream, AHugeTextOrTagCostsNoLaterVerdict) {
  const std::string huge(std::size_t{5} * 1024 * 1024, 'x');
  const std::string seen =
      events_in("<A>" + huge + "</A><B name=\"" + huge + R"("><End ok="1"/></B>)", 1 << 18);
  EXPECT_TRUE(seen.ends_with("x)End(1))"));
  EXPECT_LT(seen.size(), 3 * Excerpt::kept_at_each_end);
}

TEST(CaseList, GivesEachCaseANameOfItsOwn) {
  CaseList list;
  for (const char* key : {"a (2)", "a", "a", "b\nc", "a (3)"}) list.add(key, {});
  Strings names;
  for (const Case& test : list.take()) names.push_back(test.name);
  EXPECT_EQ(names, (Strings{"a (2)", "a", "a (3)", "b c", "a (3) (2)"}));
}

std::optional<std::vector<Case>> parse_catch2_v2_list(std::string_view console) {
  const Request request{Request::Action::list};
  Command command;
  const auto session = framework_named("catch2-v2").start(request, "", command);
  session->read(console);
  ProcessReport report;
  session->finish(report);
  return report.listed;
}

TEST(Catch2v2List, OnlyAWholeListCounts) {
  const std::string text =
      "chatter\nAll available test cases:\n  #one\n      [a][b\n      ]\n  a long\n    name\n"
      "2 test cases\n\n\"#one\"\na long name\n";
  for (std::size_t size = 0; size < text.size(); ++size) {
    EXPECT_FALSE(parse_catch2_v2_list(text.substr(0, size))) << size;
  }
  const auto cases = parse_catch2_v2_list(text + "more chatter\n").value();
  ASSERT_EQ(cases.size(), 2U);
  EXPECT_EQ(cases[0].name, "#one");
  EXPECT_EQ(cases[0].labels, (Strings{"a", "b"}));
  EXPECT_EQ(cases[1].name, "a long name");
}

}  // namespace
}  // namespace kpack
