#include "cli/lab_commands.hpp"

#include "base/error.hpp"
#include "base/files.hpp"

namespace kpack {
namespace {

constexpr const char* run_examples = R"(Flags after -- go to the bundle on each host.

Examples:
  kpack run gpu-tests --hosts a100,h100,mi300 -- -j auto -k gemm
  kpack run gpu-tests --slurm '-N4 -p gpu --gres=gpu:1' --mode split)";

void add_report_flags(CLI::App& command, MergeOptions& options) {
  const auto add = [&](const char* name, std::string& path, const char* help) {
    command.add_option(name, path, help)->type_name("FILE")->group("Reports");
  };
  add("--html", options.html, "Write one page, with a grid of tests by machine");
  add("--json", options.json, "Write JSON, with every run's report");
  add("--junit,--junitxml", options.junit, "Write JUnit XML");
  add("--markdown", options.markdown, "Write a summary, such as $GITHUB_STEP_SUMMARY");
  add("--baseline", options.baseline,
      "An earlier JSON report: show what newly fails, is fixed, or is slower");
}

// Earlier outputs are removed before the reports are read.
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

void add_lab_commands(CLI::App& app, FleetOptions& options, int& exit_code) {
  CLI::App& run = *app.add_subcommand("run", "Run a bundle on other machines, through ssh or Slurm")
                       ->group("Running");
  run.add_option("FILE", options.bundle, "The bundle")->required()->type_name("");
  run.add_option("--hosts", options.hosts, "As ssh knows them: a,b,user@c")
      ->type_name("LIST")
      ->allow_extra_args(false);
  run.add_option("--hosts-file", options.hosts_file, "A host on each line")->type_name("FILE");
  run.add_option("--ssh", options.ssh, "With your options: 'ssh -F lab.conf'")
      ->type_name("COMMAND");
  run.add_option("--at-once", options.at_once,
                 "How many hosts are in touch at a time (default: 16)")
      ->option_text("N")
      ->check(CLI::Range(1, 256));
  run.add_option_function<std::string>(
         "--slurm", [&](const auto& text) { options.slurm = text; }, "Use srun, with these options")
      ->type_name("[OPTIONS]")
      ->excludes("--hosts", "--hosts-file", "--ssh", "--at-once");
  run.add_option("--mode", options.mode,
                 "each runs all tests everywhere (the default), and split shares them out")
      ->type_name("")
      ->check(CLI::IsMember({"each", "split"}))
      ->option_text("each|split");
  run.add_option("--remote-dir", options.remote_folder,
                 "A host keeps bundles in DIR/kpack-shipped (default: ~/.cache)")
      ->type_name("DIR");
  run.add_option("--output-dir", options.output_folder,
                 "For the reports and each host's files (default: kpack-results)")
      ->type_name("DIR");
  add_report_flags(run, options.reports);
  run.footer(run_examples)->callback([&] { exit_code = run_fleet(options); });

  CLI::App& merge =
      *app.add_subcommand("merge", "Join the JSON reports of shards or hosts, and judge the whole")
           ->group("Running");
  merge.add_option("REPORT", options.arguments, "From --json")->required()->type_name("");
  add_report_flags(merge, options.reports);
  merge.callback([&] {
    refuse_overwriting(options.arguments, options.reports);
    exit_code = Merger(options.reports).merge(options.arguments);
  });
}

Strings take_run_arguments(Strings arguments, FleetOptions& options) {
  if (arguments.empty() || arguments.front() != "run") return arguments;
  const auto end = std::ranges::find(arguments, "--");
  if (end != arguments.end()) options.arguments.assign(end + 1, arguments.end());
  arguments.erase(end, arguments.end());
  // srun's options start with a dash, as ours do. What is one of ours, or is the bundle, is not
  // they.
  const Strings ours{"--mode*",  "--remote-dir*", "--output-dir*", "--html*",  "--json*",
                     "--junit*", "--markdown*",   "--baseline*",   "--hosts*", "--help"};
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    if (arguments[at] == "--slurm=") arguments[at] = "--slurm= ";
    if (arguments[at] != "--slurm") continue;
    const std::string next = at + 1 < arguments.size() ? arguments[at + 1] : "";
    const bool is_value = at + 1 < arguments.size() && (next.empty() || next.starts_with('-')) &&
                          !matches_any(ours, next);
    arguments[at] += "= " + (is_value ? next : "");
    if (is_value) arguments.erase(arguments.begin() + static_cast<std::ptrdiff_t>(at) + 1);
  }
  return arguments;
}

}  // namespace kpack
