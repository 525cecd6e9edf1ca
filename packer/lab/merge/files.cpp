// The merged reports that programs read.
#include <map>
#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "bundle/codec.hpp"
#include "lab/merge/findings.hpp"
#include "lab/merge/merge.hpp"
#include "report/junit.hpp"
#include "report/summary.hpp"

namespace kpack {
namespace {

JunitCase junit_case(const Result& result, const RunResults& run, const Texts& texts) {
  JunitCase test{{junit_name(texts[result.id], texts[result.suite], texts[result.name]),
                  result.outcome, "", "", result.seconds},
                 result.flaky};
  test.other_failures = result.other_failures;
  if (result.outcome != Outcome::passed) {
    test.result.message = texts[result.message];
    test.result.output = texts[result.output];
    test.repeat = repeat_command(result, texts);
  }
  for (const std::size_t place : result.devices) {
    const RunDevice& device = run.devices[place];
    test.devices.push_back(
        sformat("{}: {}{}", device.label, device.name,
                device.architecture.empty() ? "" : " (" + device.architecture + ")"));
  }
  return test;
}

// CI pages take two cases of one name for one, so the name holds the run, unless all are shards of
// one whole.
void give_suites(const Merged& all, const std::function<void(const JunitSuite&)>& take) {
  const bool is_one_whole = all.places.front().shards >= all.runs.size();
  for (const RunResults& run : all.runs) {
    std::map<std::string, JunitSuite> suites;
    for (const Result& result : run.results) {
      JunitSuite& suite = suites[with_copy(all.texts[result.suite], all.texts[result.copy])];
      suite.seconds += result.seconds;
      suite.cases.push_back(junit_case(result, run, all.texts));
    }
    for (auto& [name, suite] : suites) {
      suite.name = is_one_whole ? name : sformat("{} on {}", name, run.label);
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

void write_merged_junit(const Merged& all, ReportFile& file) {
  write_junit_suites([&](const auto& take) { give_suites(all, take); }, file);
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
  for (const Section& section : sections_of(all)) {
    auto& list = top[section.key] = nlohmann::json::array();
    for (const Finding& finding : section.findings) {
      list.push_back({{"id", finding.id}, {"where", finding.places}, {"pattern", finding.pattern}});
    }
  }
  std::string head = top.dump(2, ' ', false, nlohmann::json::error_handler_t::replace);
  head.resize(head.rfind('\n'));
  file.write(head + ",\n  \"runs\": [");
  Decompressor decompressor;
  for (const RunPlace& place : all.places) {
    file.write(&place == all.places.data() ? "\n" : ",\n");
    file.write(decompressor.decompress(place.packed_json, std::string().max_size()));
  }
  file.write("\n]\n}\n");
}

}  // namespace kpack
