// Reads report files into runs. A file that is malformed (strict_json.hpp) or that contradicts
// itself (consistency.hpp) counts as a lost run.
#include <algorithm>
#include <exception>
#include <mutex>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/parallel.hpp"
#include "bundle/codec.hpp"
#include "gpu/devices.hpp"
#include "lab/merge/consistency.hpp"
#include "lab/merge/local_paths.hpp"
#include "lab/merge/merge.hpp"
#include "lab/merge/strict_json.hpp"
#include "lab/merge/test_reading.hpp"
#include "report/record.hpp"
#include "run/selection.hpp"

namespace kpack {
namespace {

constexpr std::size_t most_threads = 4;  // Each thread has a whole run's JSON in memory.

std::optional<Tally> summary_of(const Json& report) {
  const Json& summary = optional_member(report, "summary", "object");
  if (summary.is_null()) return std::nullopt;
  return Tally{count_at(summary, "passed"), count_at(summary, "failed"),
               count_at(summary, "skipped"), count_at(summary, "not_run")};
}

// Rewrites the paths of the kept files and logs in `report`, so that they lead to the local copies.
// Returns whether any changed. A value of the wrong type is left for the reader to refuse.
bool make_paths_local(Json& report, const std::string& report_path) {
  LocalPaths paths(report_path);
  bool any_changed = false;
  Json missing;
  const auto at = [&](Json& object, std::string_view key) -> Json& {
    if (!object.is_object()) return missing;
    for (auto& [name, value] : object.get_ref<Json::object_t&>()) {
      if (name == key) return value;
    }
    return missing;
  };
  const auto rewrite = [&](Json& value, std::string (LocalPaths::*local_path)(const std::string&)) {
    if (!value.is_string()) return;
    auto& path = value.get_ref<std::string&>();
    const std::string local = printable((paths.*local_path)(path));
    any_changed |= std::exchange(path, local) != local;
  };
  rewrite(at(at(report, "kept"), "folder"), &LocalPaths::of_folder);
  for (Json& test : at(report, "tests")) {
    for (Json& attempt : at(test, "attempts")) {
      rewrite(at(attempt, "log"), &LocalPaths::of_file);
      for (Json& path : at(attempt, "files")) rewrite(path, &LocalPaths::of_file);
    }
    for (Json& path : at(test, "files")) rewrite(path, &LocalPaths::of_file);
  }
  return any_changed;
}

std::optional<std::map<std::string, std::string>> read_libraries(const Json& host) {
  const Json& list = optional_member(host, "libraries", "array");
  if (list.is_null()) return std::nullopt;
  std::vector<TakenLibrary> libraries;
  for (const Json& library : list) {
    libraries.push_back({text_at(library, "name"), text_at(library, "path"),
                         text_at(library, "version"), text_at(library, "build_id")});
  }
  return describe_libraries(libraries);
}

KeptFiles read_kept(const Json& report) {
  const Json& kept = optional_member(report, "kept", "object");
  if (kept.is_null()) return {};
  const Json& bytes = member(kept, "bytes", "number");
  if (!bytes.is_number_unsigned()) throw malformed("bytes is out of range");
  return {text_at(kept, "folder"), count_at(kept, "count"), bytes.get<std::uint64_t>()};
}

// Everything of a run's results but its tests.
RunResults read_run_header(const Json& report) {
  const Json& host = member(report, "host", "object");
  const Json& bundle = member(report, "bundle", "object");
  const Json& seconds = optional_member(report, "seconds", "number");
  RunResults run{.host = text_at(host, "name"),
                 .bundle = text_at(bundle, "project") + " " + text_at(bundle, "version"),
                 .part = text_at(bundle, "part"),
                 .kernel = text_at(host, "kernel"),
                 .glibc = text_at(host, "glibc"),
                 .bundle_id = text_at(bundle, "id"),
                 .libc = libc_that_ran(texts_at(report, "libc")),
                 .cpu_model = text_at(host, "cpu_model"),
                 .cpu_level = text_at(host, "cpu_level"),
                 .libraries = read_libraries(host),
                 .kept = read_kept(report),
                 .started = text_at(report, "started"),
                 .seconds = seconds.is_null() ? 0 : seconds.get<double>(),
                 .why_incomplete = text_at(report, "incomplete"),
                 .warnings = texts_at(report, "warnings")};
  if (const std::string why = text_at(report, "stopped_by"); !why.empty())
    run.why_incomplete = "stopped by " + why;
  if (const Strings suites = texts_at(report, "without_gpu"); !suites.empty())
    run.warnings.push_back("no GPU was used for " + some_of(suites));
  if (const Strings suites = texts_at(report, "never_opened_gpu"); !suites.empty())
    run.warnings.push_back(describe_unused_gpus(suites));
  for (const Json& device : optional_member(host, "gpus", "array")) {
    Device named;
    named.platform = text_at(device, "platform");
    named.number = text_at(device, "number");
    run.devices.push_back({named.label(), text_at(device, "name"), text_at(device, "architecture"),
                           text_at(device, "driver")});
  }
  return run;
}

RunMetadata read_metadata(const Json& report) {
  const Json& shard = member(report, "shard", "object");
  RunMetadata metadata{.bundle_id = text_at(member(report, "bundle", "object"), "id"),
                       .shard = count_at(shard, "index"),
                       .shards = count_at(shard, "count"),
                       .selection = text_at(shard, "selection"),
                       .shard_sizes = counts_at(shard, "sizes"),
                       .exit_code = static_cast<int>(count_at(report, "exit_code")),
                       .listing = text_at(shard, "listing")};
  if (metadata.shard < 1 || metadata.shard > metadata.shards || metadata.shards > most_shards)
    throw Error("its shard makes no sense");
  return metadata;
}

void check_version(const Json& report) {
  if (member(report, "version", "number") != 1)
    throw Error("it is from a newer kpack; merge it with that version");
}

MergedVerdict read_merged_verdict(const Json& top) {
  MergedVerdict verdict{.summary = summary_of(top),
                        .has_problems = !texts_at(top, "problems").empty()};
  if (const Json& code = optional_member(top, "exit_code", "number"); !code.is_null())
    verdict.exit_code = static_cast<int>(as_count(code, "exit_code"));
  return verdict;
}

// Reads report files into runs. Several threads may call read() at once.
class ReportReader {
 public:
  ReportReader(Texts& texts, bool keep_json) : texts_(texts), keep_json_(keep_json) {}

  std::vector<ParsedRun> read(const std::string& path) {
    try {
      return read_text(read_file(path), path);
    } catch (const Error& error) {
      return read_text(lost_report(path, {}, error.what()), path);
    }
  }

 private:
  std::vector<ParsedRun> read_text(std::string_view text, const std::string& path) {
    while (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    std::vector<ParsedRun> runs;
    // The format may come after the runs, and a bad run matters only in a merged report.
    std::exception_ptr bad_run;
    Json top = parse_report(text, [&](Json& run) {
      try {
        if (!bad_run) runs.push_back(read_run(run, "", path));
      } catch (const Error&) {
        bad_run = std::current_exception();
      }
    });
    if (text_at(top, "format") == merged_format) {
      check_version(top);
      if (bad_run) std::rethrow_exception(bad_run);
      if (!optional_member(top, "runs", "array").empty())
        throw Error("one of its runs is not a report");
      if (runs.empty()) throw Error("it contains no run");
      check_merged(read_merged_verdict(top), runs);
    } else {
      runs.clear();
      runs.push_back(read_run(top, text, path));
    }
    return runs;
  }

  // `text` is the same report as JSON text, or is empty. `path` is the file that holds it.
  ParsedRun read_run(Json& report, std::string_view text, const std::string& path) {
    if (text_at(report, "format") != "kpack-report")
      throw Error("it is not a kpack report, such as --json writes");
    check_version(report);
    if (make_paths_local(report, path)) text = {};
    ParsedRun run{read_run_header(report), read_metadata(report)};
    read_tests(member(report, "tests", "array"), run.results, texts_, mutex_);
    {
      const std::lock_guard lock(mutex_);
      check_run(run, summary_of(report), texts_);
    }
    run.metadata.is_lost = !text_at(report, "incomplete").empty() && run.results.results.empty();
    if (keep_json_) {
      std::string buffer;
      const std::string dumped = text.empty() ? report.dump() : "";
      run.metadata.compressed_json =
          Compressor(1).compress(text.empty() ? dumped : trim(text), buffer);
    }
    return run;
  }

  Texts& texts_;
  bool keep_json_;
  std::mutex mutex_;  // Guards texts_.
};

}  // namespace

std::vector<ParsedRun> read_reports(const Strings& paths, Texts& texts, bool keep_json) {
  ReportReader reader(texts, keep_json);
  std::vector<std::vector<ParsedRun>> runs_by_file(paths.size());
  parallel_for(most_threads, [&](std::size_t lane, std::size_t /*worker*/) {
    for (std::size_t file = lane; file < paths.size(); file += most_threads)
      runs_by_file[file] = reader.read(paths[file]);
  });
  std::vector<ParsedRun> runs;
  std::set<std::string> seen;
  for (auto& runs_of_file : runs_by_file) {
    for (ParsedRun& run : runs_of_file) {
      const RunResults& results = run.results;
      const std::string key =
          sformat("{} {} {} {} {} {} {} {}", results.host, results.started, results.seconds,
                  results.tally.describe(), results.why_incomplete, run.metadata.bundle_id,
                  run.metadata.shard, run.metadata.selection);
      if (seen.insert(key).second) runs.push_back(std::move(run));
    }
  }
  return runs;
}

std::string lost_report(const std::string& host, const RunMetadata& metadata,
                        const std::string& why, std::string_view received) {
  Json report;
  try {
    report = parse_report(received, [](Json& /*run*/) {});
  } catch (const Error&) {
    report = nullptr;  // Nothing arrived, or only a part.
  }
  if (!report.is_object()) {
    report = Json::object();
    report["format"] = "kpack-report";
    report["version"] = 1;
    report["bundle"]["id"] = metadata.bundle_id;
    report["host"]["name"] = printable(host);
    report["shard"]["index"] = metadata.shard;
    report["shard"]["count"] = metadata.shards;
    report["tests"] = Json::array();
  }
  report["incomplete"] = printable(why);
  report["exit_code"] = exit_code::cannot_run;
  return report.dump(2) + "\n";
}

}  // namespace kpack
