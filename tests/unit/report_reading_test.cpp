#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "bundle/codec.hpp"
#include "lab/merge/merge.hpp"
#include "support.hpp"

namespace kpack {
namespace {

using nlohmann::json;

// A report with only the members that are required.
constexpr const char* minimal = R"({"format": "kpack-report", "version": 1, "bundle": {},
  "host": {"name": "a"}, "shard": {"index": 1, "count": 1}, "exit_code": 0,
  "tests": [{"id": "t", "outcome": "passed", "flaky": false, "seconds": 2, "attempts": []}]})";

std::string changed(std::string_view from, std::string_view to) {
  EXPECT_TRUE(contains(minimal, from)) << from;
  return replace_all(minimal, from, to);
}

std::string with_member(const std::string& member) {
  return changed(R"("version": 1)", R"("version": 1, )" + member);
}

std::string merged(const Strings& runs) {
  return R"({"other": [{}], "runs": [)" + join(runs, " ,\r\n") +
         R"(], "format": "kpack-merged-report", "version": 1})";
}

json random_json(std::mt19937& random, int depth) {
  const auto random_text = [&] {
    const Strings parts{"a", "\"", "\\", "\n", "}", "[", "é", "😀", std::string(1, '\0')};
    std::string text;
    while (random() % 8 != 0) text += parts[random() % parts.size()];
    return text;
  };
  const auto kind = random() % (depth > 0 ? 7 : 5);
  if (kind == 0) return nullptr;
  if (kind == 1) return random() % 2 == 0;
  if (kind == 2) return random();
  if (kind == 3) return static_cast<double>(random()) / -7;
  if (kind == 4) return random_text();
  json holder = kind == 5 ? json::array() : json::object();
  while (random() % 4 != 0)
    (kind == 5 ? holder.emplace_back() : holder[random_text()]) = random_json(random, depth - 1);
  return holder;
}

class ReportReading : public InFolder {
 protected:
  std::vector<ParsedRun> read(const std::string& text) {
    return read_reports({put("report.json", text)}, texts, true);
  }

  // Whether the text gives one lost run, which fails a merge, with `reason` in its explanation.
  testing::AssertionResult is_refused(const std::string& text, const std::string& reason = "") {
    const std::vector<ParsedRun> runs = read(text);
    const ParsedRun& run = runs.at(0);
    if (runs.size() == 1 && run.metadata.is_lost && run.metadata.exit_code != 0 &&
        contains(run.results.why_incomplete, reason))
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << text << " gave: " << run.results.why_incomplete;
  }

  Texts texts;
};

TEST_F(ReportReading, AnOptionalMemberThatIsMissingOrNullIsEmpty) {
  for (const std::string& text :
       Strings{minimal, with_member(R"("started": null, "warnings": null)")}) {
    const RunResults run = read(text).at(0).results;
    EXPECT_EQ(run.host, "a");
    EXPECT_EQ(run.started, "");
    EXPECT_EQ(run.warnings, Strings{});
    ASSERT_EQ(run.tally.passed, 1U);
    EXPECT_EQ(texts[run.results[0].id], "t");
    EXPECT_EQ(run.results[0].seconds, 2);
  }
}

TEST_F(ReportReading, ARequiredMemberMustBeThere) {
  EXPECT_TRUE(is_refused(changed(R"("exit_code": 0,)", ""), "exit_code is missing"));
  EXPECT_TRUE(is_refused(changed(R"("passed")", "null"), "outcome is missing"));
}

TEST_F(ReportReading, AnUnknownOutcomeIsAFailure) {
  const std::string text = changed("passed", "postponed");
  EXPECT_TRUE(is_refused(text, "exit code is 0"));
  const auto runs = read(replace_all(text, R"("exit_code": 0)", R"("exit_code": 1)"));
  EXPECT_EQ(runs.at(0).results.tally.failed, 1U);
}

// Each of these is what a run writes when it is stopped, or retries, or loses a verdict in a crash.
TEST_F(ReportReading, UnusualAttemptsAreNoContradiction) {
  struct Example {
    std::string outcome;
    bool flaky;
    std::vector<std::pair<std::string, bool>> attempts;
    std::string name = "case";
  };
  for (const auto& [outcome, flaky, attempts, name] : std::vector<Example>{
           {"not_run", false, {{"not_run", true}}},
           {"not_run", false, {{"failed", true}, {"passed", true}}},
           {"passed", false, {{"failed", false}, {"passed", true}}},
           {"passed", true, {{"crashed", true}, {"passed", true}, {"skipped", true}}},
           {"failed", false, {{"failed", true}, {"skipped", true}}},
           {"failed", false, {{"failed", true}, {"passed", true}}},
           {"exited", false, {{"not_run", true}}, ""}}) {
    json report = json::parse(minimal);
    report["exit_code"] = outcome == "passed" ? 0 : 1;
    json& test = report["tests"][0];
    test.update({{"outcome", outcome}, {"flaky", flaky}, {"name", name}});
    for (const auto& [result, counts] : attempts) {
      test["attempts"].push_back(
          {{"outcome", result}, {"counts", counts}, {"start", 0}, {"worker", 1}});
    }
    EXPECT_EQ(read(report.dump()).at(0).results.why_incomplete, "") << test;
  }
}

TEST_F(ReportReading, AMergedReportGivesEachRunWithAllOfItsJson) {
  std::mt19937 random(9);
  Strings reports;
  for (int number = 0; number < 500; ++number) {
    json report = json::parse(minimal);
    report["host"]["name"] = std::to_string(number);
    report["runs"] = json::array({json::object(), random_json(random, 4)});
    reports.push_back(report.dump(number % 3 - 1, ' ', number % 2 == 0));
  }
  const std::vector<ParsedRun> runs = read(merged(reports));
  ASSERT_EQ(runs.size(), reports.size());
  Decompressor decompressor;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    EXPECT_EQ(runs[i].results.host, std::to_string(i));
    ASSERT_EQ(json::parse(decompressor.decompress(runs[i].metadata.compressed_json, 1 << 24)),
              json::parse(reports[i]));
  }
}

TEST_F(ReportReading, EveryRunOfAMergedReportMustBeAReport) {
  for (const char* run : {"null", "{}", "[]", "1"}) {
    EXPECT_TRUE(is_refused(merged({minimal, run})));
    EXPECT_TRUE(is_refused(merged({run, minimal})));
  }
  EXPECT_TRUE(is_refused(merged({}), "no run"));
}

TEST_F(ReportReading, AValueOfTheWrongTypeIsRefused) {
  for (const auto& [from, to] : {std::pair{R"("seconds": 2)", R"("seconds": "2")"},
                                 {R"("seconds": 2)", R"("seconds": true)"},
                                 {R"("flaky": false)", R"("flaky": 0)"},
                                 {R"("attempts": [])", R"("attempts": {})"},
                                 {R"("attempts": [])", R"("attempts": [], "gpus": ["0"])"},
                                 {R"("bundle": {})", R"("bundle": "b")"},
                                 {R"("name": "a")", R"("name": [])"},
                                 {R"("tests": [)", R"("tests": [null, )"}}) {
    EXPECT_TRUE(is_refused(changed(from, to)));
  }
  EXPECT_TRUE(is_refused(with_member(R"("warnings": [1])"), "warnings"));
  EXPECT_TRUE(is_refused("[[{}]]"));
}

TEST_F(ReportReading, ACountMustBeAWholeNumberThatFits) {
  for (const std::string number : {"-1", "0.5", "4294967296"}) {
    EXPECT_TRUE(
        is_refused(changed(R"("exit_code": 0)", R"("exit_code": )" + number), "out of range"));
  }
  EXPECT_EQ(read(changed(R"("count": 1)", R"("count": 3e0)")).at(0).metadata.shards, 3U);
}

TEST_F(ReportReading, ARepeatedMemberIsRefused) {
  EXPECT_TRUE(is_refused(with_member(R"("exit_code": 1)"), "exit_code is given twice"));
  EXPECT_TRUE(is_refused(with_member(R"("exit_code": null)"), "exit_code is given twice"));
  const std::string two_outcomes = changed(R"("id": "t")", R"("outcome": "failed")");
  EXPECT_TRUE(is_refused(two_outcomes, "outcome is given twice"));
  EXPECT_TRUE(is_refused(merged({two_outcomes}), "outcome is given twice"));
  EXPECT_TRUE(is_refused(replace_all(merged({minimal}), R"("other": [{}])", R"("runs": [])"),
                         "runs is given twice"));
}

TEST_F(ReportReading, ATextThatIsCutShortOrGoesOnIsRefused) {
  const std::string whole = minimal;
  for (std::size_t size = 0; size < whole.size(); ++size)
    EXPECT_TRUE(is_refused(whole.substr(0, size), "cut short"));
  EXPECT_TRUE(is_refused(whole + "{}"));
  EXPECT_TRUE(is_refused(whole + '\0', "NUL"));
}

TEST_F(ReportReading, DeepNestingIsRefused) {
  const auto nested = [](std::size_t depth) {
    return with_member(R"("extra": )" + std::string(depth, '[') + std::string(depth, ']'));
  };
  EXPECT_EQ(read(nested(16)).at(0).results.tally.passed, 1U);
  EXPECT_TRUE(is_refused(nested(17), "nested too deeply"));
}

}  // namespace
}  // namespace kpack
