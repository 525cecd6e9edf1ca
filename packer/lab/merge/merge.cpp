#include "lab/merge/merge.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/parallel.hpp"
#include "report/html.hpp"

namespace kpack {
namespace {

// Gives each run a unique label, such as "node1 2/4".
void label_runs(Merged& all) {
  std::map<std::string, std::size_t> uses;
  for (std::size_t i = 0; i < all.runs.size(); ++i) {
    const RunMetadata& metadata = all.metadata[i];
    std::string& label = all.runs[i].label = all.runs[i].host;
    if (metadata.shards > 1) label += sformat(" {}/{}", metadata.shard, metadata.shards);
    if (const std::size_t count = ++uses[label]; count > 1) label += sformat(" ({})", count);
  }
}

// Throws if an output would destroy a report. Old outputs are removed before any report is read.
void refuse_overwriting(const Strings& reports, const MergeOptions& options) {
  for (const auto& output : {options.json, options.junit, options.markdown, options.html}) {
    const auto real = try_real_path(output);
    if (real && std::ranges::any_of(
                    reports, [&](const auto& path) { return try_real_path(path) == real; })) {
      throw usage_error(output + " is both a report to merge and an output",
                        "write the output where the reports' pattern does not match it");
    }
    // In `--html shard-*.json`, the first report has become the flag's value.
    const std::string text = real && is_file(*real) ? try_read_file(*real).value_or("") : "";
    const bool is_intended = output == options.json && (contains(text, merged_format) ||
                                                        real == try_real_path(options.baseline));
    if (trim(text).starts_with('{') && contains(text, R"("kpack-report")") && !is_intended) {
      throw usage_error(output + " is a JSON report, and would be overwritten",
                        "give the flag a file of its own, or remove that one");
    }
  }
}

}  // namespace

Merger::Merger(const MergeOptions& options) {
  if (!options.baseline.empty()) {
    baseline_ = read_reports({options.baseline}, all_.texts, false);
    if (baseline_.front().metadata.is_lost && baseline_.front().metadata.bundle_id.empty() &&
        baseline_.size() == 1) {
      throw usage_error(sformat("{} cannot be the baseline: {}", options.baseline,
                                baseline_.front().results.trouble),
                        "name an earlier JSON report, of a run or of a merge");
    }
  }
  refuse_shared_files({{"--json", options.json},
                       {"--junit", options.junit},
                       {"--markdown", options.markdown},
                       {"--html", options.html}});
  if (!options.json.empty()) json_.emplace(options.json, "--json");
  if (!options.junit.empty()) junit_.emplace(options.junit, "--junit");
  if (!options.markdown.empty()) markdown_.emplace(options.markdown, "--markdown");
  if (!options.html.empty()) html_.emplace(options.html, "--html");
}

// Files are written in parallel. Streams take turns, because two flags may name the same stream.
void Merger::write_reports() {
  using Writer = void (*)(const Merged&, ReportFile&);
  const std::array<std::pair<std::optional<ReportFile>&, Writer>, 4> reports{
      {{json_, write_merged_json},
       {junit_, write_merged_junit},
       {markdown_, write_markdown},
       {html_, [](const Merged& all, ReportFile& file) { write_page(all, file); }}}};
  const auto write = [&](std::size_t index, bool streams) {
    const auto& [file, writer] = reports.at(index);
    if (!file || file->is_stream() != streams) return;
    writer(all_, *file);
    file->commit();
  };
  parallel_for(reports.size(),
               [&](std::size_t index, std::size_t /*worker*/) { write(index, false); });
  for (std::size_t index = 0; index < reports.size(); ++index) write(index, true);
}

int Merger::merge(const Strings& paths) {
  for (ParsedRun& run : read_reports(paths, all_.texts, json_.has_value())) {
    all_.runs.push_back(std::move(run.results));
    all_.metadata.push_back(std::move(run.metadata));
  }
  label_runs(all_);
  judge(all_);
  if (!baseline_.empty()) compare_with_baseline(all_, std::exchange(baseline_, {}));
  write_reports();
  print_summary(all_);
  return all_.exit_code;
}

int merge_command(const Strings& reports, const MergeOptions& options) {
  refuse_overwriting(reports, options);
  return Merger(options).merge(reports);
}

}  // namespace kpack
