#include "lab/merge/merge.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/parallel.hpp"
#include "report/html.hpp"

namespace kpack {
namespace {

void label_runs(Merged& all) {
  std::map<std::string, std::size_t> uses;
  for (std::size_t i = 0; i < all.runs.size(); ++i) {
    const RunPlace& place = all.places[i];
    std::string& label = all.runs[i].label = all.runs[i].host;
    if (place.shards > 1) label += sformat(" {}/{}", place.shard, place.shards);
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
    const bool is_meant = output == options.json && (contains(text, merged_format) ||
                                                     real == try_real_path(options.baseline));
    if (trim(text).starts_with('{') && contains(text, R"("kpack-report")") && !is_meant) {
      throw usage_error(output + " is a JSON report, and would be overwritten",
                        "give the flag a file of its own, or remove that one");
    }
  }
}

}  // namespace

Merger::Merger(const MergeOptions& options) {
  if (!options.baseline.empty()) {
    baseline_ = read_reports({options.baseline}, all_.texts, false);
    if (baseline_.front().place.is_lost && baseline_.front().place.bundle_id.empty() &&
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

// Files are written side by side. Streams take turns, since two of them may be the same one.
void Merger::write_reports() {
  using Writer = void (*)(const Merged&, ReportFile&);
  const std::array<std::pair<std::optional<ReportFile>&, Writer>, 4> reports{
      {{json_, write_merged_json},
       {junit_, write_merged_junit},
       {markdown_, write_markdown},
       {html_, [](const Merged& all, ReportFile& file) { write_page(all, file); }}}};
  const auto write = [&](std::size_t place, bool streams) {
    const auto& [file, writer] = reports.at(place);
    if (!file || file->is_stream() != streams) return;
    writer(all_, *file);
    file->commit();
  };
  parallel_for(reports.size(),
               [&](std::size_t place, std::size_t /*worker*/) { write(place, false); });
  for (std::size_t place = 0; place < reports.size(); ++place) write(place, true);
}

int Merger::merge(const Strings& paths) {
  for (ReadRun& run : read_reports(paths, all_.texts, json_.has_value())) {
    all_.runs.push_back(std::move(run.results));
    all_.places.push_back(std::move(run.place));
  }
  label_runs(all_);
  judge(all_);
  if (!baseline_.empty()) compare(all_, std::exchange(baseline_, {}));
  write_reports();
  print_summary(all_);
  return all_.exit_code;
}

int merge_command(const Strings& reports, const MergeOptions& options) {
  refuse_overwriting(reports, options);
  return Merger(options).merge(reports);
}

}  // namespace kpack
