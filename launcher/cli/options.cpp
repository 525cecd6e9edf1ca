#include "prepare/launcher_options.hpp"

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/user_input.hpp"
#include "cli/flag_hints.hpp"
#include "gpu/needs.hpp"
#include "prepare/option_values.hpp"
#include "prepare/pytest_options.hpp"
#include "report/report_file.hpp"

namespace kpack {
namespace {

using Action = LauncherOptions::Action;

constexpr std::size_t most_runs = 100'000;  // Retries, or rounds.
constexpr std::size_t most_tests = 1'000'000'000;

constexpr const char* selecting = "Selecting";
constexpr const char* running = "Running";
constexpr const char* devices = "GPUs";
constexpr const char* debugging = "Debugging";
constexpr const char* console = "The console";
constexpr const char* reporting = "Reports";
constexpr const char* asking = "In place of a run";

constexpr const char* footer =
    R"(Arguments after -- go to the test programs. Any other flag goes to pytest, if a
pytest suite is selected.

Exit codes:
  0  tests ran, and all passed or skipped   4  bad usage
  1  a test failed, or was not run          5  none was selected, or all skipped
  3  the file is damaged, or this host cannot run it, as for want of a GPU

It unpacks into KPACK_CACHE_DIR or, without that, ~/.cache/kpack, and keeps that
within KPACK_CACHE_SIZE (20GB).)";

class Parser {
 public:
  Parser(LauncherOptions& options, const GetManifest& manifest, Strings of_profile = {})
      : options_(options),
        manifest_(manifest),
        of_profile_(std::move(of_profile)),
        app_("Runs the tests that kpack packed into this file.", options.command) {
    app_.footer(footer)->allow_extras();
    app_.get_formatter()->column_width(34);
    add_selecting();
    add_running();
    add_devices();
    add_debugging();
    add_reporting();
    add_questions();
  }

  void parse() {
    try {
      read_arguments();
    } catch (const Error&) {
      discard_earlier_reports();
      throw;
    }
  }

 private:
  using Take = std::function<void(const std::string&)>;

  void read_arguments() {
    try {
      app_.parse(take_our_arguments());
    } catch (const CLI::CallForHelp&) {
      options_ = {.action = Action::help, .help = app_.help()};
      return;
    } catch (const CLI::ParseError& error) {
      throw usage_error(error.what(), see_help());
    }
    for (const auto& extra : app_.remaining()) {
      if (!has_pytest()) refuse_unknown(extra);
      options_.policy.for_pytest.push_back(extra);
    }
    refuse_what_would_be_ignored();
    complete();
  }

  // A run that never began must not leave CI an earlier one's green report.
  void discard_earlier_reports() const {
    for (const char* flag : {"--junit", "--json", "--html", "--gtest_output"}) {
      for (const auto& text : app_.get_option(flag)->results()) {
        discard_report(text.starts_with("xml:") ? text.substr(4) : text);
      }
    }
  }

  CLI::Option* value(const char* names, const char* type, const char* help, const Take& take) {
    return app_.add_option_function<std::string>(names, take, help)
        ->type_name(type)
        ->group(group_)
        ->take_last();
  }

  CLI::Option* flag(const char* names, const char* help, const std::function<void()>& take) {
    return app_.add_flag_callback(names, take, help)->group(group_);
  }

  void values(const char* names, const char* type, const char* help, Strings& into) {
    app_.add_option(names, into, help)->type_name(type)->group(group_)->allow_extra_args(false);
  }

  void expression(const char* name, const char* help, std::string& into) {
    value(name, "EXPR", help, [this, name, &into](const auto& text) {
      const bool in_profile = std::ranges::any_of(
          of_profile_, [&](const auto& word) { return word.starts_with(name); });
      if (app_.count(name) > (in_profile ? 2 : 1)) {
        throw usage_error(sformat("{} is given twice", name), "join the two with and, or with or");
      }
      const std::string& first = app_.get_option(name)->results().front();
      into = app_.count(name) == 1 || first.empty() || text.empty()
                 ? text
                 : sformat("({}) and ({})", first, text);
    });
  }

  void add_selecting() {
    group_ = selecting;
    SelectionOptions& selection = options_.selection;
    app_.add_option("ID", selection.ids, "Only these: a folder, a suite, or suite::Case")
        ->type_name("")
        ->group(group_);
    expression("-k", "Only tests whose id matches: 'gemm and not large'", selection.keywords);
    expression("-m", "Only tests whose labels match: 'gpu and not slow'", selection.labels);
    value("--profile", "NAME", "Add the flags of one of --info's profiles; '' is none",
          [&](const auto& text) { options_.profile = text; });
    value("--gtest_filter", "PATTERNS", "Only tests whose name matches: 'Gemm.*-*Large*'",
          [&](const auto& text) { selection.gtest_filter = text; });
    values("--deselect", "ID", "Leave this out", selection.deselected);
    values("--skip-file", "FILE", "Skip the tests that it names: 'ID  # reason' on each line",
           options_.skip_files);
    flag("--last-failed,--lf", "Only tests that failed here the last time that they ran",
         [&] { options_.last_failed = true; });
    value("--shard", "I/N|auto", "Only the Ith of N shares; auto asks Slurm or the CI service",
          [&](const auto& text) { selection.shard = parse_shard(text); });
    flag("--gtest_also_run_disabled_tests", "Run disabled tests too",
         [&] { options_.policy.run_disabled = true; });
  }

  void add_running() {
    group_ = running;
    RunPolicy& policy = options_.policy;
    value("-j,--jobs", "N|auto", "Run N processes side by side",
          [&](const auto& text) { set_workers("-j", text); });
    value("-n,--numprocesses", "N|auto", "The same as -j",
          [&](const auto& text) { set_workers("-n", text); });
    flag("-x,--exitfirst,--gtest_fail_fast", "Stop at the first failure",
         [&] { policy.max_failures = 1; });
    value("--maxfail", "N", "Stop at the Nth failure", [&](const auto& text) {
      policy.max_failures = parse_count("--maxfail", text, 0, most_tests);
    });
    value("--timeout", "SECONDS", "For each test (1500) and each list (120); 0 is none",
          [&](const auto& text) {
            options_.limits.each_case = options_.limits.listing = parse_seconds("--timeout", text);
            repeat_with({"--timeout", text});
          });
    value("--global-timeout", "SECONDS", "For the whole run",
          [&](const auto& text) { options_.limits.run = parse_seconds("--global-timeout", text); });
    value("--retries", "N", "Try a failed test N more times; if it passes, it is flaky",
          [&](const auto& text) { policy.retries = parse_count("--retries", text, 0, most_runs); });
    value("--repeat,--gtest_repeat", "N", "Run each test N times; it must pass each time",
          [&](const auto& text) { policy.rounds = parse_count("--repeat", text, 1, most_runs); });
    flag("--isolate", "Give each test a process of its own", [&] { policy.isolate = true; });
    app_.add_flag("--shuffle{random}", seed_,
                  "Run in a random order, or with --shuffle=SEED in a given one")
        ->group(group_)
        ->take_last();
    app_.add_flag("--gtest_shuffle", gtest_shuffle_, "The same")->group(group_);
    value("--gtest_random_seed", "SEED", "The seed for --gtest_shuffle",
          [&](const auto& text) { gtest_seed_ = text == "0" ? "random" : text; });
  }

  void set_workers(std::string_view flag, const std::string& text) {
    options_.policy.workers = parse_workers(flag, text);
    options_.workers_are_auto = !whole_number(trim(text));
  }

  void add_devices() {
    group_ = devices;
    GpuOptions& gpu = options_.gpu;
    value("--gpus", "LIST", "Only these devices, by --doctor's numbers or by UUID: 4,5",
          [&](const auto& text) { gpu.chosen = parse_device_list(text); });
    flag("--each-gpu", "Run the GPU suites on every device, to find a bad one",
         [&] { gpu.each = true; });
    flag("--allow-no-gpu", "Run GPU suites even where they can use none",
         [&] { gpu.allow_none = true; });
    app_.add_flag("--require-gpu{1}", required_gpus_,
                  "Demand a GPU for every suite, or with --require-gpu=N that many")
        ->group(group_)
        ->take_last()
        ->excludes("--allow-no-gpu");
  }

  void add_debugging() {
    group_ = debugging;
    value("--wrapper", "COMMAND", "Run tests through this: 'valgrind --error-exitcode=1'",
          [&](const auto& text) {
            options_.wrapper = parse_wrapper(text);
            repeat_with({"--wrapper", text});
          });
    flag("--keep", "Leave the unpacked tests in place, and say where",
         [&] { options_.keep = true; });
    flag("--no-cache", "Unpack for this run alone, and leave nothing behind", [&] {
      options_.no_cache = true;
    })->excludes("--keep");
  }

  void add_reporting() {
    group_ = console;
    ConsoleOptions& shown = options_.console;
    flag("-v,--verbose", "Print a line for each test", [&] { ++shown.verbosity; });
    flag("-q,--quiet", "Print only the summary", [&] { --shown.verbosity; });
    flag("-s", "Print the tests' output as it comes", [&] { shown.show_output = true; });
    value("--durations", "N", "Show the N slowest tests; 0 is all", [&](const auto& text) {
      shown.slowest = parse_count("--durations", text, 0, most_tests);
    });
    value("--color,--gtest_color", "yes|no|auto", "By default, on a terminal without NO_COLOR",
          [&](const auto& text) { shown.colour = parse_colour("--color", text); });

    group_ = reporting;
    value("--junit,--junitxml,--junit-xml", "FILE", "Write JUnit XML",
          [&](const auto& text) { options_.junit_path = parse_output_path("--junit", text); });
    value("--gtest_output", "xml:FILE", "The same", [&](const auto& text) {
      options_.junit_path = parse_gtest_output(text, options_.command);
    })->excludes("--junit");
    value("--json", "FILE", "Write JSON, with every attempt",
          [&](const auto& text) { options_.json_path = parse_output_path("--json", text); });
    value("--html", "FILE", "Write one page, with the failures and a timeline",
          [&](const auto& text) { options_.html_path = parse_output_path("--html", text); });
    value("--host-name", "NAME", "For the reports, and for {host} in their paths, beside {shard}",
          [&](const auto& text) { options_.host_name = text; });
    value("--output-dir", "DIR", "Keep logs, and what tests write to KPACK_OUTPUT_DIR",
          [&](const auto& text) {
            options_.output_folder = parse_output_path("--output-dir", text);
          });
  }

  void add_questions() {
    group_ = asking;
    const auto question = [&](const char* names, const char* help, Action action) {
      return flag(names, help, [this, action] { options_.action = action; });
    };
    question("--list,--collect-only,--collectonly,--co", "Print the ids of the selected tests",
             Action::list);
    question("--gtest_list_tests", "Print them as GoogleTest does", Action::gtest_list);
    question("--exec", "Run what follows in the bundle's environment: PROGRAM ARGS...",
             Action::exec);
    question("--info", "Show what is packed, and what the host must supply", Action::info);
    question("--doctor", "Show whether this host can run the tests; add --json for scripts",
             Action::doctor);
    question("--verify", "Check every byte of this file", Action::verify);
    value("--extract", "DIR", "Write the packed files into a new folder", [&](const auto& text) {
      options_.action = Action::extract;
      options_.extract_folder = text;
    });
    value("--cache", "list|prune|clear", "Show the cache, bring it within its size, or empty it",
          [&](const auto& text) {
            options_.action = Action::cache;
            options_.cache_action = text;
          });
  }

  // All after `--` or `--exec` is another program's. CLI11 wants the rest in reverse.
  Strings take_our_arguments() {
    Strings ours;
    Strings all = of_profile_;
    all.insert(all.end(), options_.arguments.begin(), options_.arguments.end());
    for (auto next = all.begin(); next != all.end();) {
      const std::string& argument = *next++;
      if (argument == "--") {
        options_.policy.arguments.assign(std::exchange(next, all.end()), all.end());
      } else if (argument == "--exec" || argument.starts_with("--exec=")) {
        ours.emplace_back("--exec");
        if (argument != "--exec") options_.exec_command.push_back(argument.substr(7));
        options_.exec_command.insert(options_.exec_command.end(), std::exchange(next, all.end()),
                                     all.end());
      } else if (argument == "--ignore" && next != all.end()) {
        *next = "--ignore=" + *next;
      } else if (is_for_pytest(argument, ours)) {
        refuse_if_no_run(argument);
        options_.policy.for_pytest.push_back(argument);
        if (next != all.end() && is_value_of(argument, *next))
          options_.policy.for_pytest.push_back(*next++);
      } else if (argument.starts_with("--") && argument.find('=') + 1 == argument.size()) {
        // CLI11 would take the next argument for the value.
        ours.insert(ours.end(), {argument.substr(0, argument.size() - 1), ""});
      } else if (contains(Strings{"--shuffle", "--require-gpu"}, argument) && next != all.end() &&
                 whole_number(*next)) {
        ours.push_back(sformat("{}={}", argument, *next++));
      } else if (argument == "--json" && contains(all, "--doctor")) {
        options_.doctor_as_json = true;
      } else if (matches_glob("-[jkmn]=*", argument)) {
        ours.insert(ours.end(), {argument.substr(0, 2), argument.substr(3)});
      } else {
        ours.push_back(argument);
      }
    }
    return {ours.rbegin(), ours.rend()};
  }

  [[nodiscard]] bool has_pytest() const {
    return std::ranges::any_of(manifest_().suites, is_pytest);
  }

  [[nodiscard]] bool is_for_pytest(const std::string& argument, const Strings& before) const {
    const CLI::Option* last = before.empty() ? nullptr : app_.get_option_no_throw(before.back());
    const bool is_value =
        last != nullptr && before.back().starts_with('-') && last->get_expected_min() > 0;
    const std::string name =
        argument.substr(0, argument.starts_with("--") ? argument.find('=') : 2);
    return !is_value && name.size() > 1 && name.starts_with('-') &&
           app_.get_option_no_throw(name) == nullptr && has_pytest();
  }

  [[nodiscard]] bool is_value_of(const std::string& flag, const std::string& word) const {
    const bool has_value = flag.starts_with("--") ? contains(flag, "=") : flag.size() > 2;
    return !has_value && !word.starts_with('-') && !names_tests(word, manifest_());
  }

  void refuse_unknown(const std::string& argument) const {
    Strings ours;
    for (const CLI::Option* option : app_.get_options()) {
      for (const auto& name : option->get_lnames()) ours.push_back("--" + name);
    }
    const std::string typed = argument.substr(0, argument.find('='));
    throw usage_error(sformat("there is no flag {}", typed),
                      hint_for_flag(typed, ours, see_help()));
  }

  // Lest its user think that tests ran, or that a report was written.
  void refuse_what_would_be_ignored() const {
    const auto given =
        app_.get_options([](const CLI::Option* option) { return option->count() > 0; });
    const auto question = std::find_if(given.begin(), given.end(), [](const CLI::Option* option) {
      return option->get_group() == asking;
    });
    if (question == given.end()) return;
    const auto refuse = [&](const std::string& name) {
      throw usage_error(sformat("{} cannot go with {}", (*question)->get_name(), name),
                        "give one at a time");
    };
    const bool lists = options_.action == Action::list || options_.action == Action::gtest_list;
    for (const CLI::Option* option : given) {
      const std::string& group = option->get_group();
      const bool fits =
          options_.action == Action::exec
              ? group == debugging || option->check_lname("output-dir")
              : group != asking && group != reporting && (lists || group != selecting);
      if (!fits && option != *question) refuse(option->get_name());
    }
    if (!lists && !options_.policy.arguments.empty()) refuse("arguments after --");
    if (!lists && !options_.policy.for_pytest.empty()) refuse(options_.policy.for_pytest.front());
  }

  void complete() {
    if (options_.action == Action::exec && options_.exec_command.empty()) {
      throw usage_error("--exec needs a program", "--info shows those that are packed");
    }
    if (options_.no_cache) repeat_with({"--no-cache"});
    RunPolicy& policy = options_.policy;
    policy.list_only = options_.action == Action::list || options_.action == Action::gtest_list;
    if (app_.count("--shuffle") > 0 || gtest_shuffle_) {
      policy.shuffle_seed = parse_seed("the seed", seed_ == "random" ? gtest_seed_ : seed_);
      repeat_with({sformat("--shuffle={}", policy.shuffle_seed)});
    }
    if (options_.action == Action::run || policy.list_only) apply_variables();
    complete_outputs();
    complete_devices();
    if (policy.isolate) repeat_with({"--isolate"});
    if (policy.run_disabled) repeat_with({"--gtest_also_run_disabled_tests"});
    if (policy.rounds > 1) repeat_with({"--repeat", std::to_string(policy.rounds)});
    repeat_with(policy.for_pytest);
    if (!policy.arguments.empty()) repeat_with({"--"});
    repeat_with(policy.arguments);
  }

  void complete_outputs() {
    if (options_.host_name.empty()) options_.host_name = usual_host_name(Environment::inherited());
    for (auto* path : {&options_.json_path, &options_.junit_path, &options_.html_path,
                       &options_.output_folder}) {
      if (*path) **path = fill_in_path(**path, options_.host_name, options_.selection.shard);
    }
    refuse_shared_files({{"--junit", options_.junit_path.value_or("")},
                         {"--json", options_.json_path.value_or("")},
                         {"--html", options_.html_path.value_or("")},
                         {"--output-dir", options_.output_folder.value_or("")}});
  }

  void complete_devices() {
    GpuOptions& gpu = options_.gpu;
    if (app_.count("--require-gpu") > 0) {
      gpu.required = parse_count("--require-gpu", required_gpus_, 1, most_gpus);
      repeat_with({sformat("--require-gpu={}", gpu.required)});
    }
    if (gpu.allow_none) repeat_with({"--allow-no-gpu"});
    const std::string allowed =
        lower_case(Environment::inherited().get("KPACK_ALLOW_NO_GPU").value_or(""));
    gpu.allow_none |= gpu.required == 0 && matches_any({"1", "true", "yes", "on"}, allowed);
  }

  // As in GoogleTest, a flag wins over a variable.
  void apply_variables() {
    const Environment environment = Environment::inherited();
    const auto is_on = [&](const char* name) { return environment.get(name).value_or("0") != "0"; };
    if (app_.count("--shard") == 0) options_.selection.shard = inherited_shard(environment);
    if (is_on("GTEST_FAIL_FAST") && app_.count("--maxfail") == 0) options_.policy.max_failures = 1;
  }

  void repeat_with(const Strings& flags) {
    options_.repeat_flags.insert(options_.repeat_flags.end(), flags.begin(), flags.end());
  }

  [[nodiscard]] std::string see_help() const {
    return sformat("see {} --help", shell_quote(options_.command));
  }

  LauncherOptions& options_;
  const GetManifest& manifest_;
  Strings of_profile_;
  CLI::App app_;
  const char* group_ = "";
  std::string seed_ = "random";
  bool gtest_shuffle_ = false;
  std::string required_gpus_;
  std::string gtest_seed_ = "random";
};

LauncherOptions with_profile(LauncherOptions options, const GetManifest& get_manifest) {
  const Manifest& manifest = get_manifest();
  const std::string name = options.profile.value_or(manifest.default_profile);
  if (name.empty()) return options;
  const auto profile = manifest.profiles.find(name);
  if (profile == manifest.profiles.end()) {
    NearestMatch nearest(name);
    for (const auto& known : manifest.profiles) nearest.offer(known.first);
    throw usage_error(sformat("there is no profile {}", shell_quote(name)),
                      nearest.hint("see --info for those that there are"));
  }
  LauncherOptions again{options.command, options.arguments};
  Parser(again, get_manifest, profile->second).parse();
  // A repeat has the profile's own flags where they matter, and must not be narrowed by it.
  if (!manifest.default_profile.empty())
    again.repeat_flags.insert(again.repeat_flags.begin(), "--profile=");
  return again;
}

}  // namespace

LauncherOptions parse_launcher_options(int argc, const char* const* argv,
                                       const GetManifest& manifest) {
  LauncherOptions options{.command = argc > 0 ? argv[0] : "gpu-tests",
                          .arguments = {argv + std::min(argc, 1), argv + argc}};
  Parser(options, manifest).parse();
  if (options.action != Action::run && !options.policy.list_only) return options;
  options = with_profile(std::move(options), manifest);
  if (std::ranges::any_of(options.selection.ids,
                          [&](const auto& id) { return names_everything(id, manifest()); }))
    options.selection.ids.clear();
  for (Strings* ids : {&options.selection.ids, &options.selection.deselected}) {
    for (auto& id : *ids) id = usual_id(id, manifest());
  }
  return options;
}

}  // namespace kpack
