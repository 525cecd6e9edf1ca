#include "report/json.hpp"

#include <cmath>
#include <utility>

#include "base/format.hpp"
#include "base/path.hpp"
#include "report/figures.hpp"
#include "report/gpu_json.hpp"

namespace kpack {
namespace {

using nlohmann::json;

constexpr int report_version = 1;

double rounded(double seconds) {
  return std::isfinite(seconds) ? std::round(seconds * 1e6) / 1e6 : 0;
}

json texts(const Strings& strings) {
  json array = json::array();
  for (const auto& text : strings) array.push_back(printable(text));
  return array;
}

// Empty members are left out, since most tests of a large run have none.
void add_details(const Details& details, json& object) {
  if (!details.file.empty()) object["file"] = printable(details.file);
  if (details.line != 0) object["line"] = details.line;
  for (const auto& [name, value] : details.properties)
    object["properties"].push_back({{"name", printable(name)}, {"value", printable(value)}});
  if (!details.stacks.empty()) object["stacks"] = printable(details.stacks);
  if (!details.files.empty()) object["files"] = texts(details.files);
}

json describe(const KeptFiles& kept) {
  if (kept.folder.empty()) return nullptr;
  return {{"folder", printable(kept.folder)}, {"count", kept.count}, {"bytes", kept.bytes}};
}

json describe(const TestFigure& figure) {
  json object;
  object["name"] = printable(figure.name);
  object["unit"] = printable(figure.unit);
  object["value"] = figure.statistics.value;
  object["deviation"] = figure.statistics.deviation;
  object["noise"] = figure.statistics.noise;
  object["samples"] = figure.statistics.samples;
  json& better = object["better"];
  if (figure.better != Figure::Better::unknown)
    better = figure.better == Figure::Better::lower ? "lower" : "higher";
  object["gpus"] = figure.devices;
  return object;
}

json describe(const CaseResult& result) {
  json object;
  object["outcome"] = to_string(result.outcome);
  object["message"] = printable(result.message);
  object["output"] = printable(result.output);
  object["seconds"] = rounded(result.seconds);
  if (result.outcome == Outcome::skipped && result.is_expected_failure)
    object["expected_failure"] = true;
  add_details(result.details, object);
  return object;
}

json describe(const CaseFinished& test, const Record& record) {
  json object = describe(test.result);
  object["id"] = printable(test.id());
  object["suite"] = printable(test.suite);
  object["name"] = printable(test.result.name);
  if (!test.group.empty()) object["group"] = printable(test.group);
  object["flaky"] = test.flaky;
  object["gpus"] = devices_of(test);
  const Attempt* shown = attempt_to_show(test);
  object["opened_gpu"] = shown != nullptr && shown->origin.opened_gpu;
  object["each_gpu"] = text_or_null(test.copy);
  object["repeat"] = printable(record.repeat_command(test));
  for (const TestFigure& figure : figures_of(test, record))
    object["figures"].push_back(describe(figure));
  json& attempts = object["attempts"] = json::array();
  for (const Attempt& attempt : test.attempts) {
    json& entry = attempts.emplace_back(describe(attempt.result));
    entry["counts"] = attempt.counts;
    entry["process"] = attempt.origin.process;
    entry["worker"] = attempt.origin.worker;
    entry["gpus"] = attempt.origin.devices;
    entry["opened_gpu"] = attempt.origin.opened_gpu;
    entry["start"] = rounded(attempt.origin.start);
    entry["log"] = text_or_null(record.log_of(&attempt));
  }
  return object;
}

void add_host_facts(const HostFacts& facts, json& host) {
  host["cpu_model"] = text_or_null(facts.cpu_model);
  host["cpu_level"] = text_or_null(facts.cpu_level);
  json& libraries = host["libraries"] = json::array();
  for (const TakenLibrary& library : facts.libraries) {
    libraries.push_back({{"name", printable(library.name)},
                         {"path", text_or_null(library.path)},
                         {"version", text_or_null(library.version)},
                         {"build_id", text_or_null(library.build_id)}});
  }
}

json describe_run(const Record& record) {
  const RunFacts& facts = record.facts;
  json top;
  top["format"] = "kpack-report";
  top["version"] = report_version;
  top["bundle"]["id"] = facts.bundle_id;
  top["bundle"]["name"] = printable(name_of(facts.command));
  top["bundle"]["project"] = printable(facts.project);
  top["bundle"]["version"] = printable(facts.version);
  top["bundle"]["part"] = text_or_null(facts.part);
  top["bundle"]["kpack_version"] = printable(facts.kpack_version);
  top["host"] = host_as_json(facts.host);
  top["host"]["gpus"] = devices_as_json(record.gpu.gpus);
  add_host_facts(facts.host_facts, top["host"]);
  top["libc"] = texts(facts.libc);
  top["without_gpu"] = texts(record.gpu.suites_without);
  top["never_opened_gpu"] = texts(record.never_opened_gpu());
  top["shard"]["index"] = facts.shard.index;
  top["shard"]["count"] = facts.shard.count;
  top["shard"]["selection"] = facts.selection;
  top["shard"]["sizes"] = record.end.shard_sizes;
  top["shard"]["listing"] = sformat("{:016x}", record.end.listing);
  top["arguments"] = texts(facts.arguments);
  top["shuffle_seed"] = facts.shuffle_seed != 0 ? json(facts.shuffle_seed) : json();
  top["started"] = record.started + "Z";
  top["seconds"] = rounded(record.end.seconds);
  top["exit_code"] = record.end.exit_code();
  top["stopped_by"] = text_or_null(record.end.stopped_by);
  top["warnings"] = texts(record.warnings);
  json& test_warnings = top["test_warnings"] = json::array();
  for (const auto& [text, tests] : record.test_warnings) {
    test_warnings.push_back(
        {{"text", printable(text)}, {"tests", texts({tests.begin(), tests.end()})}});
  }
  top["summaries"] = texts(record.summaries);
  top["kept"] = describe(record.end.kept);
  const Tally& tally = record.end.tally;
  top["summary"]["passed"] = tally.passed;
  top["summary"]["failed"] = tally.failed;
  top["summary"]["skipped"] = tally.skipped;
  top["summary"]["not_run"] = tally.not_run;
  return top;
}

}  // namespace

// The tests are written one at a time, since a tree of them all would take gigabytes.
void write_json(const Record& record, ReportFile& file) {
  std::string head = describe_run(record).dump(2);
  head.resize(head.rfind('\n'));
  file.write(head + ",\n  \"tests\": [");
  const char* separator = "\n    ";
  for (const auto& [id, suite] : record.suites) {
    for (const CaseFinished& test : suite.cases) {
      file.write(std::exchange(separator, ",\n    "));
      file.write(describe(test, record).dump());
    }
  }
  file.write("\n  ]\n}\n");
}

}  // namespace kpack
