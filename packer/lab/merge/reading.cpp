#include "lab/merge/reading.hpp"

#include <exception>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/parallel.hpp"
#include "bundle/codec.hpp"
#include "gpu/devices.hpp"
#include "lab/merge/json_tree.hpp"
#include "run/selection.hpp"

namespace kpack {
namespace {

constexpr std::size_t most_threads = 4;  // Each holds a whole run's tree.

// Only a forged report has control characters to spell out.
std::string text_at(const JsonValue& object, std::string_view key) {
  return printable(object[key].text());
}

Strings texts_of(const JsonValue& list) {
  Strings texts;
  for (const JsonValue& item : list) texts.push_back(printable(item.text()));
  return texts;
}

std::vector<std::size_t> numbers_of(const JsonValue& list) {
  std::vector<std::size_t> numbers;
  for (const JsonValue& item : list) numbers.push_back(item.whole_number());
  return numbers;
}

Outcome outcome_of(const JsonValue& object) {
  const std::string_view name = object.at("outcome").text();
  for (int number = 0; number <= static_cast<int>(Outcome::not_started); ++number) {
    if (to_string(static_cast<Outcome>(number)) == name) return static_cast<Outcome>(number);
  }
  return Outcome::failed;  // What a later kpack may add is no pass.
}

void read_attempts(const JsonValue& attempts, Result& result) {
  const JsonValue* telling = nullptr;
  const JsonValue* last = nullptr;
  for (const JsonValue& attempt : attempts) {
    last = &attempt;
    const Outcome outcome = outcome_of(attempt);
    if (!is_failure(outcome) || !attempt.at("counts").flag()) continue;
    if (telling != nullptr || result.flaky) {
      result.other_failures.push_back(
          {"", outcome, text_at(attempt, "message"), text_at(attempt, "output")});
    }
    if (telling == nullptr) telling = &attempt;
  }
  if (last == nullptr) return;
  const JsonValue& shown = telling != nullptr ? *telling : *last;
  result.start = static_cast<float>(shown.at("start").number());
  result.worker = shown.at("worker").whole_number();
}

class Reader {
 public:
  Reader(Texts& texts, bool keep_json) : texts_(texts), keep_json_(keep_json) {}

  std::vector<ReadRun> read(const std::string& path) {
    try {
      return read_text(read_file(path));
    } catch (const Error& error) {
      return read_text(lost_report(path, {}, error.what()));
    }
  }

 private:
  // A merged report is taken apart as it is parsed, so that only one run is a tree at a time.
  std::vector<ReadRun> read_text(std::string_view text) {
    while (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    std::vector<ReadRun> runs;
    std::exception_ptr unreadable;  // It counts only if this proves to be a merged report.
    const JsonTree tree(text, "runs", [&](const JsonValue& run, std::string_view source) {
      try {
        if (!unreadable) runs.push_back(read_run(run, source));
      } catch (const Error&) {
        unreadable = std::current_exception();
      }
    });
    if (tree.top()["format"].text() == merged_format) {
      check_version(tree.top());
      if (unreadable) std::rethrow_exception(unreadable);
      if (tree.top()["runs"].size() != 0) throw Error("one of its runs is no report");
      if (runs.empty()) throw Error("it holds no run");
    } else {
      runs.clear();
      runs.push_back(read_run(tree.top(), text));
    }
    return runs;
  }

  static void check_version(const JsonValue& report) {
    if (report.at("version").number() != 1)
      throw Error("it is from a newer kpack; merge it with that one");
  }

  ReadRun read_run(const JsonValue& report, std::string_view text) {
    if (report["format"].text() != "kpack-report")
      throw Error("it is no kpack report; those come from --json");
    check_version(report);
    ReadRun run{read_facts(report), read_place(report)};
    read_tests(report.at("tests"), run.results);
    run.place.is_lost = !report["incomplete"].text().empty() && run.results.results.empty();
    std::string buffer;
    if (keep_json_) run.place.packed_json = Compressor(1).compress(trim(text), buffer);
    return run;
  }

  static RunResults read_facts(const JsonValue& report) {
    const JsonValue& host = report.at("host");
    const JsonValue& bundle = report.at("bundle");
    RunResults run{.host = text_at(host, "name"),
                   .bundle = text_at(bundle, "project") + " " + text_at(bundle, "version"),
                   .kernel = text_at(host, "kernel"),
                   .glibc = text_at(host, "glibc"),
                   .started = text_at(report, "started"),
                   .seconds = report["seconds"].is_null() ? 0 : report["seconds"].number(),
                   .trouble = text_at(report, "incomplete"),
                   .warnings = texts_of(report["warnings"])};
    if (const std::string why = text_at(report, "stopped_by"); !why.empty())
      run.trouble = "stopped by " + why;
    if (const Strings suites = texts_of(report["without_gpu"]); !suites.empty())
      run.warnings.push_back("no GPU was used for " + some_of(suites));
    for (const JsonValue& device : host["gpus"]) {
      Device named;
      named.platform = text_at(device, "platform");
      named.number = text_at(device, "number");
      run.devices.push_back({named.label(), text_at(device, "name"),
                             text_at(device, "architecture"), text_at(device, "driver")});
    }
    return run;
  }

  static RunPlace read_place(const JsonValue& report) {
    const JsonValue& shard = report.at("shard");
    RunPlace place{.bundle_id = text_at(report.at("bundle"), "id"),
                   .shard = shard.at("index").whole_number(),
                   .shards = shard.at("count").whole_number(),
                   .selection = text_at(shard, "selection"),
                   .shard_sizes = numbers_of(shard["sizes"]),
                   .exit_code = static_cast<int>(report.at("exit_code").whole_number()),
                   .listing = text_at(shard, "listing")};
    if (place.shard < 1 || place.shard > place.shards || place.shards > most_shards)
      throw Error("its shard makes no sense");
    place.shard_sizes.resize(std::min(place.shard_sizes.size(), place.shards));
    return place;
  }

  void read_tests(const JsonValue& tests, RunResults& run) {
    using Fields = std::array<std::string, 7>;
    std::vector<Fields> fields;
    fields.reserve(tests.size());
    run.results.reserve(tests.size());
    for (const JsonValue& test : tests) {
      Result& result = run.results.emplace_back(
          Result{.seconds = static_cast<float>(test.at("seconds").number()),
                 .outcome = outcome_of(test),
                 .flaky = test.at("flaky").flag(),
                 .devices = numbers_of(test["gpus"])});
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
  using nlohmann::json;
  const auto is_shallow = [](int depth, json::parse_event_t /*event*/, json& /*value*/) {
    return std::cmp_less_equal(depth, JsonTree::deepest);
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
