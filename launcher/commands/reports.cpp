// Hands the events of a run to the console and the report files.
#include "commands/reports.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "host/requirements.hpp"
#include "report/html.hpp"
#include "report/json.hpp"
#include "report/junit.hpp"

namespace kpack {

Reports::Reports(const LauncherOptions& options, const Bundle& bundle)
    : record_({options.command, options.arguments, options.repeat_flags, bundle.id(),
               bundle.manifest().kpack_version, bundle.manifest().name, bundle.manifest().version,
               Host{}, options.selection.shard, options.policy.shuffle_seed,
               options.selection.digest()}),
      console_(options.console) {
  refuse_shared_files({{"--junit", options.junit_path.value_or("")},
                       {"--json", options.json_path.value_or("")},
                       {"--html", options.html_path.value_or("")},
                       {"--output-dir", options.output_folder.value_or("")}});
  if (options.junit_path) junit_.emplace(*options.junit_path, "--junit");
  if (options.json_path) json_.emplace(*options.json_path, "--json");
  if (options.html_path) html_.emplace(*options.html_path, "--html");
  if (options.output_folder) logs_.emplace(*options.output_folder, record_.logs);
}

void Reports::set_host(const Host& host, const std::string& name, const Manifest& manifest) {
  record_.facts.libc = describe_libc(manifest, host);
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
  for (const auto& [file, write] :
       {std::pair{&junit_, &write_junit}, {&json_, &write_json}, {&html_, &write_html}}) {
    if (!*file) continue;
    try {
      write(record_, **file);
      (*file)->commit();
    } catch (const Error&) {
      failure_ = std::current_exception();
    }
  }
  console_.finish(record_);
}

}  // namespace kpack
