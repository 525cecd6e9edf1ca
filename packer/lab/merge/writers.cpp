// Writes the result of a merge for the console, and as JUnit XML and JSON.
#include <algorithm>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>

#include "base/exit_codes.hpp"
#include "base/format.hpp"
#include "bundle/codec.hpp"
#include "lab/merge/merge.hpp"
#include "report/junit.hpp"
#include "report/record.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

JunitCase junit_case(const Result& result, const RunResults& run, const Texts& texts) {
  JunitCase test{{junit_name(texts[result.id], texts[result.suite], texts[result.name]),
                  result.outcome, "", "", result.seconds},
                 result.flaky};
  test.other_failures = result.other_failures;
  test.result.details = {texts[result.file], result.line,
                         unpack_properties(texts[result.final_properties]), texts[result.stacks],
                         unpack_paths(texts[result.files])};
  if (result.outcome != Outcome::passed) {
    test.result.message = texts[result.message];
    test.result.output = texts[result.output];
    test.repeat = replace_all(texts[result.repeat], id_mark, shell_quote(texts[result.id]));
  }
  for (const std::size_t index : result.devices) {
    const RunDevice& device = run.devices[index];
    test.devices.push_back(
        sformat("{}: {}{}", device.label, device.name,
                device.architecture.empty() ? "" : " (" + device.architecture + ")"));
  }
  return test;
}

// CI services treat two cases with the same name as one case. So a suite's name includes its run's
// label, unless the runs are one set of shards, in which no test runs twice.
void for_each_junit_suite(const Merged& all, const std::function<void(const JunitSuite&)>& take) {
  const bool is_one_shard_set = all.metadata.front().shards >= all.runs.size();
  for (const RunResults& run : all.runs) {
    std::map<std::string, JunitSuite> suites;
    for (const Result& result : run.results) {
      JunitSuite& suite = suites[with_copy(all.texts[result.suite], all.texts[result.copy])];
      suite.seconds += result.seconds;
      suite.cases.push_back(junit_case(result, run, all.texts));
    }
    for (auto& [name, suite] : suites) {
      suite.name = is_one_shard_set ? name : sformat("{} on {}", name, run.label);
      suite.host = run.host;
      suite.started = run.started.substr(0, run.started.find('Z'));
      take(suite);
    }
  }
  JunitSuite problems{.name = "kpack merge"};
  for (const auto& problem : all.problems)
    problems.cases.push_back({{problem, Outcome::not_run, problem}});
  if (!problems.cases.empty()) take(problems);
}

nlohmann::json describe(const Comparison& comparison, const Texts& texts) {
  nlohmann::json object{{"fails_on", comparison.fails_on},
                        {"passes_on", comparison.passes_on},
                        {"differences", nlohmann::json::array()}};
  for (const Texts::Id test : comparison.tests) object["tests"].push_back(texts[test]);
  for (const auto& [fact, failing, passing, separates] : comparison.differences) {
    object["differences"].push_back(
        {{"fact", fact}, {"failing", failing}, {"passing", passing}, {"separates", separates}});
  }
  return object;
}

}  // namespace

void print_summary(const Merged& all, const Summary& summary) {
  const auto colour = [](Colour wanted) { return wants_colour() ? wanted : Colour::none; };
  for (const auto& [title, key, tests] : summary.sections) {
    if (!tests.empty()) print_line(sformat("{} ({}):", title, tests.size()));
    for (std::size_t i = 0; i < std::min(tests.size(), most_named); ++i) {
      print_line(sformat("  {}, {}", tests[i].id, tests[i].describe_where()));
    }
    if (tests.size() > most_named) print_line(sformat("  and {} more", tests.size() - most_named));
  }
  for (const RunResults& run : all.runs) {
    for (const auto& warning : run.warnings) print_warning(sformat("{}: {}", run.label, warning));
    if (!run.kept.folder.empty()) print_line(sformat("{}: {}", run.label, describe_kept(run.kept)));
  }
  for (const auto& problem : all.problems) print_line(problem, colour(Colour::red));
  const bool is_incomplete = all.exit_code == exit_code::failure && !all.problems.empty();
  print_line(sformat("{}{}: {}", count_of(all.runs.size(), "run"),
                     is_incomplete ? ", incomplete" : "", all.tally.describe()),
             colour(all.exit_code == exit_code::success ? Colour::green : Colour::red));
}

void write_merged_junit(const Merged& all, ReportFile& file) {
  write_junit_suites([&](const auto& take) { for_each_junit_suite(all, take); }, JunitForm::jenkins,
                     file);
}

void write_merged_json(const Merged& all, const Summary& summary, ReportFile& file) {
  nlohmann::json top;
  top["format"] = merged_format;
  top["version"] = 1;
  top["exit_code"] = all.exit_code;
  top["summary"] = {{"passed", all.tally.passed},
                    {"failed", all.tally.failed},
                    {"skipped", all.tally.skipped},
                    {"not_run", all.tally.not_run}};
  top["never_ran"] = all.never_ran;
  top["problems"] = all.problems;
  for (const SummarySection& section : summary.sections) {
    auto& list = top[section.json_key] = nlohmann::json::array();
    for (const ListedTest& test : section.tests) {
      list.push_back({{"id", test.id}, {"where", test.labels}, {"pattern", test.pattern}});
    }
  }
  auto& comparisons = top["comparisons"] = nlohmann::json::array();
  for (const Comparison& comparison : summary.comparisons)
    comparisons.push_back(describe(comparison, all.texts));
  std::string head = top.dump(2, ' ', false, nlohmann::json::error_handler_t::replace);
  head.resize(head.rfind('\n'));
  file.write(head + ",\n  \"runs\": [");
  Decompressor decompressor;
  for (const RunMetadata& metadata : all.metadata) {
    file.write(&metadata == all.metadata.data() ? "\n" : ",\n");
    file.write(decompressor.decompress(metadata.compressed_json, std::string().max_size()));
  }
  file.write("\n]\n}\n");
}

}  // namespace kpack
