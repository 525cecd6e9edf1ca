// Writes the result of a merge for the console, and as JUnit XML and JSON.
#include <algorithm>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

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

// The suites with a test that several runs have, such as a fixture that each shard needs.
std::set<std::string> repeated_suites(const Merged& all) {
  std::set<std::string> suites;
  std::vector<const RunResults*> first_run(all.texts.size());
  for (const RunResults& run : all.runs) {
    for (const Result& result : run.results) {
      if (first_run[result.id] == nullptr) first_run[result.id] = &run;
      if (first_run[result.id] != &run) suites.insert(all.texts[result.suite]);
    }
  }
  return suites;
}

// The failures that no test's outcome shows.
JunitSuite problems_of(const Merged& all, const Summary& summary) {
  JunitSuite problems{.name = "kpack merge"};
  for (const auto& problem : all.problems)
    problems.cases.push_back({{problem, Outcome::not_run, problem}});
  if (!all.fails_if_slower) return problems;
  for (const ListedFigure& slower : summary.figure_sections.front().figures) {
    const std::string name =
        sformat("{} {} on {}", all.texts[slower.id], all.texts[slower.figure->name], slower.where);
    problems.cases.push_back({{name, Outcome::failed, slower.line(all.texts)}});
  }
  return problems;
}

// CI services treat two cases with the same name as one case, so a pass could hide a failure. A
// suite's name therefore includes its run's label, unless the runs are one set of shards and each
// of the suite's tests ran in only one of them.
void for_each_junit_suite(const Merged& all, const std::function<void(const JunitSuite&)>& take) {
  const bool is_one_shard_set = all.metadata.front().shards >= all.runs.size();
  const std::set<std::string> repeated =
      is_one_shard_set ? repeated_suites(all) : std::set<std::string>{};
  for (const RunResults& run : all.runs) {
    std::map<std::string, JunitSuite> suites;
    for (const Result& result : run.results) {
      JunitSuite& suite = suites[with_copy(all.texts[result.suite], all.texts[result.copy])];
      suite.name = all.texts[result.suite];
      suite.seconds += result.seconds;
      suite.cases.push_back(junit_case(result, run, all.texts));
    }
    for (auto& [name, suite] : suites) {
      const bool is_unique = is_one_shard_set && !repeated.contains(suite.name);
      suite.name = is_unique ? name : sformat("{} on {}", name, run.label);
      suite.host = run.host;
      suite.started = run.started.substr(0, run.started.find('Z'));
      take(suite);
    }
  }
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

nlohmann::json describe(const ListedFigure& listed, const Texts& texts) {
  const RunFigure& figure = *listed.figure;
  nlohmann::json object{
      {"id", texts[listed.id]}, {"name", texts[figure.name]},         {"unit", texts[figure.unit]},
      {"where", listed.where},  {"hardware", texts[figure.hardware]}, {"value", figure.now.value}};
  if (!figure.before) return object;
  object["baseline"] = figure.before->value;
  object["slowdown"] = figure.slowdown();
  object["margin"] = figure.margin;
  return object;
}

// Every figure that fails the merge gets a line, however many there are.
void print_figures(const Merged& all, const Summary& summary) {
  for (const FigureSection& section : summary.figure_sections) {
    const auto& figures = section.figures;
    if (figures.empty() || (section.is_caveat && !all.fails_if_slower)) continue;
    const bool fails = all.fails_if_slower && &section == summary.figure_sections.data();
    const std::size_t shown = fails ? figures.size() : std::min(figures.size(), most_named);
    print_line(sformat("{} ({}):", section.title, figures.size()));
    for (std::size_t i = 0; i < shown; ++i) print_line("  " + figures[i].line(all.texts));
    if (figures.size() > shown) print_line(sformat("  and {} more", figures.size() - shown));
  }
  if (all.figures_judged > 0)
    print_line(sformat("compared {} with the baseline", count_of(all.figures_judged, "figure")));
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
  print_figures(all, summary);
  for (const auto& sentence : describe_parts(all)) print_line(sentence, colour(Colour::yellow));
  for (const RunResults& run : all.runs) {
    for (const auto& warning : run.warnings) print_warning(sformat("{}: {}", run.label, warning));
    if (!run.kept.folder.empty()) print_line(sformat("{}: {}", run.label, describe_kept(run.kept)));
  }
  for (const auto& problem : all.problems) print_line(problem, colour(Colour::red));
  const bool is_incomplete = all.exit_code == exit_code::failure && !all.problems.empty();
  const std::string flaw = all.speed_verdict.empty() ? "incomplete" : lower_case(all.speed_verdict);
  print_line(sformat("{}{}: {}", count_of(all.runs.size(), "run"), is_incomplete ? ", " + flaw : "",
                     all.tally.describe()),
             colour(all.exit_code == exit_code::success ? Colour::green : Colour::red));
}

void write_merged_junit(const Merged& all, const Summary& summary, ReportFile& file) {
  const auto for_each_suite = [&](const auto& take) {
    for_each_junit_suite(all, take);
    if (const JunitSuite problems = problems_of(all, summary); !problems.cases.empty())
      take(problems);
  };
  write_junit_suites(for_each_suite, JunitForm::jenkins, file);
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
  if (all.has_baseline)
    top["figures"] = {{"compared", all.figures_judged}, {"limit", all.slowdown_limit}};
  for (const FigureSection& section : summary.figure_sections) {
    auto& list = top["figures"][section.json_key] = nlohmann::json::array();
    for (const ListedFigure& figure : section.figures) list.push_back(describe(figure, all.texts));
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
