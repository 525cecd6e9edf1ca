// Hands the events of a run to the console and the report files.
#include "commands/reports.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "host/host_facts.hpp"
#include "host/requirements.hpp"
#include "report/gtest_json.hpp"
#include "report/html.hpp"
#include "report/json.hpp"
#include "report/junit.hpp"

namespace kpack {
namespace {

constexpr const char* how_to_separate_shards = "put {shard} in the path";

auto junit_writer(JunitForm form) {
  return [form](const Record& record, ReportFile& file) { write_junit(record, form, file); };
}

// A command such as `--junit "$XML_OUTPUT_FILE"` names one file twice, and the flag then wins.
std::optional<std::string> gtest_report_path(const LauncherOptions& options) {
  const auto& path = options.gtest_report_path;
  if (!path || (options.junit_path && is_same_file(*path, *options.junit_path))) return {};
  return path->ends_with('/') ? *path + name_of(options.command) + "." + options.gtest_report_format
                              : *path;
}

}  // namespace

Reports::Reports(const LauncherOptions& options, const Bundle& bundle)
    : record_({options.command, options.arguments, options.repeat_flags, bundle.id(),
               bundle.manifest().kpack_version, bundle.manifest().name, bundle.manifest().version,
               Host{}, options.selection.shard, options.policy.shuffle_seed,
               options.selection.digest()}),
      console_(options.console),
      shows_host_facts_(options.json_path || options.html_path) {
  record_.facts.part = bundle.manifest().part;
  const auto gtest_path = gtest_report_path(options);
  refuse_shared_files({{"--junit", options.junit_path.value_or("")},
                       {options.gtest_report_source, gtest_path.value_or("")},
                       {"--json", options.json_path.value_or("")},
                       {"--html", options.html_path.value_or("")},
                       {"--output-dir", options.output_folder.value_or("")}});
  if (options.junit_path) open(*options.junit_path, "--junit", junit_writer(JunitForm::jenkins));
  const Writer write_gtest = options.gtest_report_format == "json" ? Writer(write_gtest_json)
                                                                   : junit_writer(JunitForm::gtest);
  if (gtest_path && gtest_path != options.gtest_report_path) {
    reports_.emplace_back(*gtest_path, options.gtest_report_source,
                          ReportFile::Mode::take_free_name, write_gtest);
  } else if (gtest_path) {
    open(*gtest_path, options.gtest_report_source, write_gtest);
  }
  if (options.json_path) open(*options.json_path, "--json", write_json);
  if (options.html_path) open(*options.html_path, "--html", write_html);
  if (options.output_folder) logs_.emplace(*options.output_folder, record_.logs);
}

void Reports::open(const std::string& path, std::string_view source, Writer writer) {
  const bool is_shard = record_.facts.shard.count > 1;
  // A path without a digit is probably the same for every shard.
  if (is_shard && is_file(path) && !path.starts_with("/dev/") &&
      path.find_first_of("0123456789") == std::string::npos) {
    print_warning(sformat("{} is replaced, and may be another shard's report; to keep both, {}",
                          path, how_to_separate_shards));
  }
  Report& report = reports_.emplace_back(
      path, source, is_shard ? ReportFile::Mode::replace_earlier : ReportFile::Mode::replace,
      std::move(writer));
  report.wanted_path = report.file.path();
}

void Reports::set_host(const Host& host, const std::string& name, const Manifest& manifest) {
  record_.facts.libc = describe_libc(manifest, host);
  if (shows_host_facts_) record_.facts.host_facts = gather_host_facts(manifest, host);
  record_.facts.host = host;
  record_.facts.host.name = name;
}

void Reports::announce(GpuUse gpu) {
  record_.gpu = std::move(gpu);
  console_.announce(record_.gpu, record_.facts.libc);
  for (const auto& text : record_.gpu.warnings) (*this)(Warning{text});
}

void Reports::operator()(Event event) {
  try {
    if (const auto* output = std::get_if<OutputCame>(&event); output != nullptr && logs_)
      logs_->write(*output);
  } catch (const Error& error) {
    (*this)(Warning{sformat("{}; no more logs are kept", error.what())});
  }
  console_(event);
  const bool is_last = std::holds_alternative<RunFinished>(event);
  record_.add(std::move(event));
  if (is_last) finish();
}

// The files come first, since a console can be slow. If one fails, the rest are still written.
void Reports::finish() {
  for (auto& [file, write, wanted_path] : reports_) {
    try {
      write(record_, file);
      file.commit();
      if (wanted_path.empty() || file.path() == wanted_path) continue;
      print_warning(sformat("another shard wrote {}, so this shard's report is {}; {}",
                            shown_path(wanted_path), shown_path(file.path()),
                            how_to_separate_shards));
    } catch (const Error&) {
      failure_ = std::current_exception();
    }
  }
  console_.finish(record_);
}

}  // namespace kpack
