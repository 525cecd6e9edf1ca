// Writes the result of a merge for the console, and as Markdown, JUnit XML and JSON.
#include <algorithm>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "base/exit_codes.hpp"
#include "base/format.hpp"
#include "bundle/codec.hpp"
#include "lab/merge/merge.hpp"
#include "report/junit.hpp"
#include "report/record.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

// A test that a summary lists, such as a failed test.
struct ListedTest {
  std::string id;
  Strings labels;       // The runs and devices on which the test had the listed result.
  std::string pattern;  // See find_patterns().
  const Result* first = nullptr;
};

struct SummarySection {
  const char* title;
  const char* json_key;
  std::vector<ListedTest> tests;
};

std::vector<ListedTest> list_tests(const Results& all,
                                   const std::function<bool(const Result&)>& is_wanted) {
  std::vector<ListedTest> tests;
  std::unordered_map<Texts::Id, std::size_t> index_by_id;
  for (const RunResults& run : all.runs) {
    for (const Result& result : run.results) {
      if (!is_wanted(result)) continue;
      const auto [entry, is_new] = index_by_id.emplace(result.id, tests.size());
      if (is_new) tests.push_back({.id = all.texts[result.id], .first = &result});
      tests[entry->second].labels.push_back(with_copy(run.label, all.texts[result.copy]));
    }
  }
  return tests;
}

// The failed and the flaky tests and, with a baseline, the tests with each kind of change.
std::vector<SummarySection> sections_of(const Results& all) {
  std::vector<SummarySection> sections{
      {"Failed", "failed",
       list_tests(all, [](const Result& result) { return is_failure(result.outcome); })},
      {"Flaky", "flaky", list_tests(all, [](const Result& result) { return result.flaky; })}};
  auto patterns = find_patterns(all);
  for (ListedTest& test : sections.front().tests) test.pattern = patterns[test.first->id];
  if (!all.has_baseline) return sections;
  const auto changed = [&](Change change) {
    return list_tests(all, [change](const Result& result) { return result.change == change; });
  };
  sections.push_back({"Newly failing", "newly_failing", changed(Change::newly_fails)});
  sections.push_back({"Fixed", "fixed", changed(Change::fixed)});
  sections.push_back({"Slower", "slower", changed(Change::slower)});
  return sections;
}

// These limits keep the Markdown under 1 MiB, the most that GitHub takes as a step summary.
constexpr std::size_t most_named = 50;
constexpr std::size_t most_machines = 500;
constexpr std::size_t longest_text = 300;

std::string describe_where(const ListedTest& test) {
  const Result& result = *test.first;
  std::string text = test.pattern.empty() ? "on " + some_of(test.labels, 4) : test.pattern;
  if (result.change == Change::slower)
    text += sformat(": {:.1f} s, from {:.1f} s", result.seconds, result.seconds_before);
  return text;
}

// Escapes text for a table's cell, which has one line. Markdown's special characters become HTML
// entities, which no renderer reads as markup.
std::string as_markdown(std::string_view text) {
  std::string out;
  for (const char c : printable(text.substr(0, longest_text))) {
    if (c == '\n' || c == '\r') {
      out += ' ';
    } else {
      out += contains("\\`*_[]<>|&~#!$@:", {&c, 1}) ? sformat("&#{};", static_cast<int>(c))
                                                    : std::string{c};
    }
  }
  return out;
}

std::string table_row(const Strings& cells) {
  std::string line = "|";
  for (const auto& cell : cells) line += " " + as_markdown(cell) + " |";
  return line + "\n";
}

std::string describe_devices(const RunResults& run) {
  Strings kinds;
  for (const RunDevice& device : run.devices) {
    const std::string kind =
        join(words(sformat("{} {} {}", device.name, device.architecture, device.driver)), " ");
    if (!contains(kinds, kind)) kinds.push_back(kind);
  }
  return join(kinds, ", ");
}

JunitCase junit_case(const Result& result, const RunResults& run, const Texts& texts) {
  JunitCase test{{junit_name(texts[result.id], texts[result.suite], texts[result.name]),
                  result.outcome, "", "", result.seconds},
                 result.flaky};
  test.other_failures = result.other_failures;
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

}  // namespace

void print_summary(const Merged& all) {
  const auto colour = [](Colour wanted) { return wants_colour() ? wanted : Colour::none; };
  for (const auto& [title, key, tests] : sections_of(all)) {
    if (!tests.empty()) print_line(sformat("{} ({}):", title, tests.size()));
    for (std::size_t i = 0; i < std::min(tests.size(), most_named); ++i) {
      print_line(sformat("  {}, {}", tests[i].id, describe_where(tests[i])));
    }
    if (tests.size() > most_named) print_line(sformat("  and {} more", tests.size() - most_named));
  }
  for (const RunResults& run : all.runs) {
    for (const auto& warning : run.warnings) print_warning(sformat("{}: {}", run.label, warning));
  }
  for (const auto& problem : all.problems) print_line(problem, colour(Colour::red));
  const bool is_incomplete = all.exit_code == exit_code::failure && !all.problems.empty();
  print_line(sformat("{}{}: {}", count_of(all.runs.size(), "run"),
                     is_incomplete ? ", incomplete" : "", all.tally.describe()),
             colour(all.exit_code == exit_code::success ? Colour::green : Colour::red));
}

void write_markdown(const Merged& all, ReportFile& file) {
  file.write(sformat("## {}: {}\n\n", all.exit_code == exit_code::success ? "Passed" : "Failed",
                     all.tally.describe()));
  for (std::size_t i = 0; i < std::min(all.problems.size(), most_machines); ++i)
    file.write("- " + as_markdown(all.problems[i]) + "\n");
  for (const auto& [title, key, tests] : sections_of(all)) {
    if (tests.empty()) continue;
    file.write(sformat("\n### {} ({})\n\n| Test | Where | Message |\n|---|---|---|\n", title,
                       tests.size()));
    for (std::size_t i = 0; i < std::min(tests.size(), most_named); ++i) {
      file.write(
          table_row({tests[i].id, describe_where(tests[i]), all.texts[tests[i].first->message]}));
    }
    if (tests.size() > most_named)
      file.write(sformat("\nAnd {} more.\n", tests.size() - most_named));
  }
  file.write(
      "\n### Machines\n\n| Machine | Result | GPUs and driver | glibc |\n|---|---|---|---|\n");
  for (std::size_t i = 0; i < std::min(all.runs.size(), most_machines); ++i) {
    const RunResults& run = all.runs[i];
    Strings result{all.metadata[i].is_lost ? "incomplete" : run.tally.describe()};
    result.insert(result.end(), run.warnings.begin(), run.warnings.end());
    file.write(table_row({run.label, join(result, "; "), describe_devices(run), run.glibc}));
  }
}

void write_merged_junit(const Merged& all, ReportFile& file) {
  write_junit_suites([&](const auto& take) { for_each_junit_suite(all, take); }, file);
}

void write_merged_json(const Merged& all, ReportFile& file) {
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
  for (const SummarySection& section : sections_of(all)) {
    auto& list = top[section.json_key] = nlohmann::json::array();
    for (const ListedTest& test : section.tests) {
      list.push_back({{"id", test.id}, {"where", test.labels}, {"pattern", test.pattern}});
    }
  }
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
