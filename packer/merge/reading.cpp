#include "merge/reading.hpp"

#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/parallel.hpp"
#include "bundle/codec.hpp"
#include "gpu/devices.hpp"
#include "run/selection.hpp"

namespace kpack {
namespace {

using nlohmann::json;

constexpr int deepest = 16;
constexpr std::size_t most_threads = 4;  // Each holds a whole run's tree.

// What is missing or null is "". Only a forged report has control characters to spell out.
std::string text_at(const json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null()
             ? ""
             : printable(found->get_ref<const std::string&>());
}

Outcome outcome_of(const json& object) {
  const auto& name = object.at("outcome").get_ref<const std::string&>();
  for (int number = 0; number <= static_cast<int>(Outcome::not_started); ++number) {
    if (to_string(static_cast<Outcome>(number)) == name) return static_cast<Outcome>(number);
  }
  return Outcome::failed;  // What a later kpack may add is no pass.
}

void read_attempts(const json& attempts, Result& result) {
  const json* telling = nullptr;
  for (const json& attempt : attempts) {
    const Outcome outcome = outcome_of(attempt);
    if (!is_failure(outcome) || !attempt.at("counts").get<bool>()) continue;
    if (telling != nullptr || result.flaky) {
      result.other_failures.push_back(
          {"", outcome, text_at(attempt, "message"), text_at(attempt, "output")});
    }
    if (telling == nullptr) telling = &attempt;
  }
  if (attempts.empty()) return;
  const json& shown = telling != nullptr ? *telling : attempts.back();
  result.start = shown.at("start");
  result.worker = shown.at("worker");
}

class Reader {
 public:
  Reader(Texts& texts, bool keep_json) : texts_(texts), keep_json_(keep_json) {}

  std::vector<ReadRun> read(const std::string& path) {
    try {
      return read_text(read_file(path));
    } catch (const json::exception& error) {
      return lost(path, sformat("it is cut short, or is no kpack report ({})",
                                std::string_view(error.what()).substr(0, 160)));
    } catch (const Error& error) {
      return lost(path, error.what());
    }
  }

 private:
  std::vector<ReadRun> lost(const std::string& path, const std::string& why) {
    return read_text(lost_report(path, {}, why));
  }

  // A merged report is taken apart as it is parsed, so that only one run is a tree at a time.
  std::vector<ReadRun> read_text(std::string_view text) {
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    std::vector<ReadRun> runs;
    const auto take_run = [&](int depth, json::parse_event_t event, json& value) {
      if (depth > deepest) throw Error("it is nested too deeply");
      if (depth != 2 || event != json::parse_event_t::object_end || !value.contains("tests"))
        return true;
      runs.push_back(read_run(value, keep_json_ ? value.dump() : ""));
      return false;
    };
    const json top =
        contains(text, merged_format) ? json::parse(text, take_run) : json::parse(text);
    if (text_at(top, "format") != merged_format) return {read_run(top, text)};
    check_version(top);
    if (runs.empty()) throw Error("it holds no run");
    return runs;
  }

  static void check_version(const json& report) {
    if (report.at("version") != 1) throw Error("it is from a newer kpack; merge it with that one");
  }

  ReadRun read_run(const json& report, std::string_view text) {
    if (text_at(report, "format") != "kpack-report")
      throw Error("it is no kpack report; those come from --json");
    check_version(report);
    ReadRun run{read_facts(report), read_place(report)};
    read_tests(report.at("tests"), run.results);
    std::string buffer;
    if (keep_json_) run.place.packed_json = Compressor(1).compress(trim(text), buffer);
    return run;
  }

  static RunResults read_facts(const json& report) {
    const json& host = report.at("host");
    const json& bundle = report.at("bundle");
    RunResults run{.host = text_at(host, "name"),
                   .bundle = text_at(bundle, "project") + " " + text_at(bundle, "version"),
                   .kernel = text_at(host, "kernel"),
                   .glibc = text_at(host, "glibc"),
                   .started = text_at(report, "started"),
                   .seconds = report.value("seconds", 0.0),
                   .trouble = text_at(report, "incomplete")};
    if (const std::string why = text_at(report, "stopped_by"); !why.empty())
      run.trouble = "stopped by " + why;
    for (const auto& warning : report.value("warnings", Strings{}))
      run.warnings.push_back(printable(warning));
    if (const auto suites = report.value("without_gpu", Strings{}); !suites.empty()) {
      run.warnings.push_back(printable("no GPU was used for " + some_of(suites)));
    }
    const json none = json::array();
    for (const json& device : host.contains("gpus") ? host.at("gpus") : none) {
      Device named;
      named.platform = text_at(device, "platform");
      named.number = text_at(device, "number");
      run.devices.push_back({named.label(), text_at(device, "name"),
                             text_at(device, "architecture"), text_at(device, "driver")});
    }
    return run;
  }

  static RunPlace read_place(const json& report) {
    const json& shard = report.at("shard");
    RunPlace place{text_at(report.at("bundle"), "id"),
                   shard.at("index"),
                   shard.at("count"),
                   text_at(shard, "selection"),
                   shard.value("sizes", std::vector<std::size_t>{}),
                   !text_at(report, "incomplete").empty() && report.at("tests").empty(),
                   report.at("exit_code"),
                   text_at(shard, "listing")};
    if (place.shard < 1 || place.shard > place.shards || place.shards > most_shards)
      throw Error("its shard makes no sense");
    place.shard_sizes.resize(std::min(place.shard_sizes.size(), place.shards));
    return place;
  }

  void read_tests(const json& tests, RunResults& run) {
    using Fields = std::array<std::string, 7>;
    std::vector<Fields> fields;
    fields.reserve(tests.size());
    run.results.reserve(tests.size());
    for (const json& test : tests) {
      Result& result = run.results.emplace_back(
          Result{.seconds = test.at("seconds"),
                 .outcome = outcome_of(test),
                 .flaky = test.at("flaky"),
                 .devices = test.value("gpus", std::vector<std::size_t>{})});
      std::erase_if(result.devices, [&](std::size_t place) { return place >= run.devices.size(); });
      read_attempts(test.at("attempts"), result);
      run.tally.add(result.outcome);
      const CaseResult told =
          result.flaky && !result.other_failures.empty()
              ? result.other_failures.front()
              : CaseResult{.message = text_at(test, "message"), .output = text_at(test, "output")};
      const std::string id = text_at(test, "id");
      fields.push_back({id, text_at(test, "suite"), text_at(test, "name"),
                        text_at(test, "each_gpu"), told.message, told.output,
                        repeat_pattern(text_at(test, "repeat"), id)});
    }
    constexpr std::array members{&Result::id,      &Result::suite,  &Result::name,  &Result::copy,
                                 &Result::message, &Result::output, &Result::repeat};
    const std::lock_guard lock(mutex_);
    for (std::size_t test = 0; test < fields.size(); ++test) {
      for (std::size_t i = 0; i < members.size(); ++i)
        run.results[test].*members.at(i) = texts_.add(fields[test].at(i));
    }
  }

  Texts& texts_;
  bool keep_json_;
  std::mutex mutex_;
};

}  // namespace

std::vector<ReadRun> read_reports(const Strings& paths, Texts& texts, bool keep_json) {
  Reader reader(texts, keep_json);
  std::vector<std::vector<ReadRun>> of_files(paths.size());
  parallel_for(most_threads, [&](std::size_t lane, std::size_t /*worker*/) {
    for (std::size_t file = lane; file < paths.size(); file += most_threads)
      of_files[file] = reader.read(paths[file]);
  });
  std::vector<ReadRun> runs;
  std::set<std::string> seen;
  for (auto& of_file : of_files) {
    for (ReadRun& run : of_file) {
      const RunResults& facts = run.results;
      if (seen.insert(sformat("{} {} {} {} {} {} {} {}", facts.host, facts.started, facts.seconds,
                              facts.tally.describe(), facts.trouble, run.place.bundle_id,
                              run.place.shard, run.place.selection))
              .second)
        runs.push_back(std::move(run));
    }
  }
  return runs;
}

std::string lost_report(const std::string& host, const RunPlace& place, const std::string& why,
                        std::string_view own) {
  const auto is_shallow = [](int depth, json::parse_event_t /*event*/, json& /*value*/) {
    return depth <= deepest;
  };
  json report = json::parse(own, is_shallow, false);
  if (!report.is_object()) {
    report = json::object();
    report["format"] = "kpack-report";
    report["version"] = 1;
    report["bundle"]["id"] = place.bundle_id;
    report["host"]["name"] = printable(host);
    report["shard"]["index"] = place.shard;
    report["shard"]["count"] = place.shards;
    report["tests"] = json::array();
  }
  report["incomplete"] = printable(why);
  report["exit_code"] = exit_code::cannot_run;
  return report.dump(2) + "\n";
}

}  // namespace kpack
