#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "cli/manual.hpp"
#include "options/load.hpp"

namespace kpack {
namespace {

constexpr const char* examples = R"(Examples:
  kpack bundle --tests build                writes ./gpu-tests, from CTest's tests
  ./gpu-tests                               runs them, here or on another machine
  kpack run gpu-tests --hosts a100,h100 -- -j auto
  kpack merge shard-*.json --html report.html
  kpack why gpu-tests libcublasLt
See kpack COMMAND --help, and ./gpu-tests --help.)";

constexpr const char* bundle_examples = R"(Examples:
  kpack bundle --tests build                writes ./gpu-tests, from CTest's tests
  kpack bundle --tests tests/ --build -D BUILD_TESTING=ON --check
  kpack bundle --tests build/tests --kernels build/kernels --data inputs:data -o nightly
  kpack bundle --tests build-arm --sysroot /opt/jetson-root
  kpack bundle --tests build --name solver-tests --build-id 1.0.0 --wheel)";

constexpr const char* run_examples = R"(Flags after -- go to the bundle on each host.

Examples:
  kpack run gpu-tests --hosts a100,h100,mi300 -- -j auto -k gemm
  kpack run gpu-tests --slurm '-N4 -p gpu --gres=gpu:1' --mode split)";

constexpr const char* debug_examples = R"(Arguments after -- go to gdb.

Examples:
  kpack debug gpu-tests core
  kpack debug gpu-tests core -- -batch -ex 'thread apply all bt')";

// Removes "--" and the words after it from `arguments`, and returns those words.
Strings take_after_dashes(Strings& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  Strings taken(dashes == arguments.end() ? dashes : dashes + 1, arguments.end());
  arguments.erase(dashes, arguments.end());
  return taken;
}

// Adds the flag of a row of the option table.
CLI::Option* add_flag(CLI::App& command, const OptionSpec& option) {
  const std::string help = help_of(option);
  if (option.kind == ValueKind::boolean)
    return command.add_flag(option.flag, *std::get<bool*>(option.member), help);
  if (option.kind == ValueKind::compression_level) {
    return command.add_option(option.flag, *std::get<int*>(option.member), help)
        ->check(CLI::Range(1, highest_level))
        ->option_text(option.value_name);
  }
  if (const auto* values = std::get_if<Strings*>(&option.member)) {
    // Only paths come several at a time, because CLI11 then reads the glob "[a,b]" as a list.
    return command.add_option(option.flag, **values, help)
        ->type_name(option.value_name)
        ->allow_extra_args(takes_paths(option.kind));
  }
  CLI::Option* flag = command.add_option(option.flag, *std::get<std::string*>(option.member), help);
  if (option.kind == ValueKind::choice) {
    return flag->type_name("")
        ->transform(CLI::IsMember(split(option.value_name, "|"), CLI::ignore_case))
        ->option_text(option.value_name);
  }
  return flag->type_name(option.value_name)->check([](const std::string& given) {
    return given.empty() ? "it is empty" : "";
  });
}

void add_positional(CLI::App& command, const char* name, std::string& value, const char* help) {
  command.add_option(name, value, help)->required()->type_name("");
}

// Defines kpack's commands for CLI11, with every flag bound to a member of one Invocation.
class CommandLineParser {
 public:
  CommandLineParser() {
    add_early_exit("--version", Action::print_version,
                   "Show the version, the commit and the CPUs that kpack packs for");
    add_early_exit("--notices", Action::print_notices,
                   "Show the licences of kpack and of the libraries linked into it");
    app_.require_subcommand(0, 1);
    add_bundle();
    add_project_commands();
    add_running_commands();
    add_inspecting_commands();
    add_manual();
    app_.footer(examples);
  }

  Invocation parse(Strings arguments) {
    if (!arguments.empty() && arguments.front() == "run") prepare_run_arguments(arguments);
    if (!arguments.empty() && arguments.front() == "debug")
      result_.debugger_arguments = take_after_dashes(arguments);
    try {
      app_.parse(Strings(arguments.rbegin(), arguments.rend()));
    } catch (const CLI::CallForHelp&) {
      return {.action = Action::print_text, .text = std::string(trim(app_.help()))};
    } catch (const CLI::Success&) {
      return result_;
    } catch (const CLI::ParseError& error) {
      const auto chosen = app_.get_subcommands();
      throw usage_error(error.what(), sformat("see kpack {}--help",
                                              chosen.empty() ? "" : chosen[0]->get_name() + " "));
    }
    if (app_.get_subcommands().empty()) {
      throw usage_error("no command was given",
                        "try kpack bundle --tests tests/, or see kpack --help");
    }
    return result_;
  }

 private:
  // Adds a flag that decides the action, whatever else the command line says.
  void add_early_exit(const char* flag, Action action, const char* help) {
    const auto choose = [this, action] {
      result_.action = action;
      throw CLI::Success();
    };
    app_.add_flag_callback(flag, choose, help);
  }

  CLI::App& add_command(const char* name, Action action, const char* help) {
    return *app_.add_subcommand(name, help)->group(heading_)->callback([this, action] {
      result_.action = action;
    });
  }

  void add_bundle() {
    heading_ = "Packing";
    CLI::App& command =
        add_command("bundle", Action::bundle, "Pack tests into one executable file");
    std::string group;
    for (const OptionSpec& option : option_table(result_.flags)) {
      if (!option.flag.empty()) add_flag(command, option)->group(group);
      if (option.flag.empty() && option.key.empty()) group = option.help;
    }
    command.footer(bundle_examples);
  }

  void add_project_commands() {
    heading_ = "Looking after kpack.toml";
    Options& flags = result_.flags;
    // `shared_flags` are the flags that mean the same as for `kpack bundle`.
    const auto add = [&](const char* name, Action action, const char* help,
                         const char* shared_flags) -> CLI::App& {
      CLI::App& command = add_command(name, action, help);
      for (const OptionSpec& option : option_table(flags)) {
        if (contains(words(shared_flags), option.flag)) add_flag(command, option);
      }
      return command;
    };
    add("init", Action::init, "Write a kpack.toml for the project here", "")
        .add_flag("--force", flags.force, "Replace an existing kpack.toml");
    add("validate", Action::validate, "Check kpack.toml and build.toml", "--config --profile");
    add("migrate", Action::migrate, "Bring kpack.toml to the current format", "--config --profile");
    add("generate", Action::generate, "Write the CMake project for kpack.toml or build.toml",
        "--config --profile --python -D --arch --backend --kernel")
        .add_flag("--force", flags.force, "Replace a project that has been edited");
    CLI::App& clean =
        add("clean", Action::clean, "Remove what kpack has generated", "--config --profile");
    clean.add_flag("--dry-run", flags.dry_run, "Show what would be removed, and remove nothing");
    clean.add_flag("--force", flags.force, "Also remove generated files that have been edited");
  }

  void add_running_commands() {
    heading_ = "Running";
    add_run();
    CLI::App& merge = add_command("merge", Action::merge,
                                  "Join the JSON reports of shards or hosts, and judge the whole");
    merge.add_option("REPORT", result_.reports, "A report from --json")->required()->type_name("");
    add_report_flags(merge);
    add_positional(
        add_command("cache", Action::cache, "Look after the files that bundles have unpacked here"),
        "ACTION", result_.text,
        "list; prune, to KPACK_CACHE_SIZE (20GB); or clear. Files in use stay.");
  }

  void add_run() {
    FleetOptions& fleet = result_.fleet;
    CLI::App& run =
        add_command("run", Action::run, "Run a bundle on other machines, through ssh or Slurm");
    add_positional(run, "FILE", fleet.bundle, "The bundle");
    const auto add = [&](const char* flag, const char* value_name, auto& value,
                         const std::string& help) {
      return run.add_option(flag, value, help)->type_name(value_name);
    };
    add("--hosts", "LIST", fleet.hosts, "The hosts, as ssh knows them: a,b,user@c")
        ->allow_extra_args(false);
    add("--hosts-file", "FILE", fleet.hosts_file, "A file with a host on each line");
    add("--ssh", "COMMAND", fleet.ssh, "The ssh command and its options: 'ssh -F lab.conf'");
    run.add_option("--at-once", fleet.at_once,
                   sformat("How many hosts are connected at a time (default: {})", fleet.at_once))
        ->option_text("N")
        ->check(CLI::Range(1, 256));
    run.add_option_function<std::string>(
           "--slurm", [&fleet](const auto& text) { fleet.slurm = text; },
           "Use srun, with these options")
        ->type_name("[OPTIONS]")
        ->excludes("--hosts", "--hosts-file", "--ssh", "--at-once");
    add("--mode", "", fleet.mode,
        "each runs all tests everywhere (the default), and split shares them out")
        ->check(CLI::IsMember({"each", "split"}))
        ->option_text("each|split");
    run.add_option_function<std::string>(
           "--balance", [&fleet](const auto& path) { fleet.balance_report = path; },
           "Make the hosts' shares take equally long, by the times in this JSON report")
        ->type_name("REPORT");
    add("--remote-dir", "DIR", fleet.remote_folder,
        "A host keeps bundles in DIR/kpack-shipped (default: ~/.cache)");
    add("--output-dir", "DIR", fleet.output_folder,
        sformat("For the reports and each host's files (default: {})", fleet.output_folder));
    add_report_flags(run);
    run.footer(run_examples);
  }

  void add_report_flags(CLI::App& command) {
    MergeOptions& reports = result_.fleet.reports;
    const auto add = [&](const char* name, std::string& path, const char* help) {
      command.add_option(name, path, help)->type_name("FILE")->group("Reports");
    };
    add("--html", reports.html, "Write one page, with a grid of tests by machine");
    add("--json", reports.json, "Write JSON, with every run's report");
    add("--junit,--junitxml", reports.junit, "Write JUnit XML");
    add("--markdown", reports.markdown,
        "Write a summary to this file, or add it to $GITHUB_STEP_SUMMARY");
    add("--baseline", reports.baseline,
        "An earlier JSON report: show what newly fails or skips, is fixed, is slower, or has "
        "vanished");
    command
        .add_option_function<std::string>(
            "--fail-slower", [&reports](const std::string& text) { reports.fail_slower = text; },
            "Fail if a benchmark is slower than in the baseline by more than this, such as 10%, "
            "and by more than its noise")
        ->type_name("PERCENT")
        ->group("Reports");
  }

  void add_inspecting_commands() {
    heading_ = "Looking inside a bundle";
    const auto add = [&](const char* name, Action action, const char* help) -> CLI::App& {
      CLI::App& command = add_command(name, action, help);
      add_positional(command, "FILE", result_.bundle, "The bundle");
      return command;
    };
    add("inspect", Action::inspect, "Show what a bundle contains")
        .add_flag("--json", result_.json, "Print JSON, which lists every file");
    add("verify", Action::verify, "Check every byte of a bundle");
    add_positional(add("extract", Action::extract, "Write a bundle's files into a folder"), "DIR",
                   result_.text, "A new or empty folder");
    add_positional(add("why", Action::why, "Show why a file is in a bundle, or was left out"),
                   "NAME", result_.text, "A file's name or path, the start of a name, or a glob");
    CLI::App& debug = add("debug", Action::debug,
                          "Open a core file in gdb, with a bundle's program and libraries");
    add_positional(debug, "CORE", result_.text, "A core file that one of its tests wrote");
    debug.footer(debug_examples);
  }

  // `kpack manual` prints the files that are generated from kpack's own definitions. The build
  // uses it, and --help hides it.
  void add_manual() {
    const auto generate = [this](const std::string& kind) {
      result_.text = kind == "man"    ? man_page(app_)
                     : kind == "bash" ? bash_completion(app_)
                     : kind == "zsh"  ? zsh_completion(app_)
                                      : config_schema();
    };
    heading_ = "";
    add_command("manual", Action::print_text, "")
        .add_option_function<std::string>("KIND", generate)
        ->required()
        ->check(CLI::IsMember({"man", "bash", "zsh", "schema"}));
  }

  // Handles the two things in `kpack run` that CLI11 cannot. The words after -- are the bundle's.
  // And the value of --slurm is optional and starts with a dash, as in `--slurm -N4`: the next word
  // is that value unless it is the bundle or a flag of `kpack run`.
  void prepare_run_arguments(Strings& arguments) {
    result_.fleet.arguments = take_after_dashes(arguments);

    const CLI::App& run = *app_.get_subcommand("run");
    const auto is_for_srun = [&](const std::string& word) {
      return word.empty() || (word.starts_with('-') &&
                              run.get_option_no_throw(word.substr(0, word.find('='))) == nullptr);
    };
    for (auto word = arguments.begin(); word != arguments.end(); ++word) {
      if (*word != "--slurm" && *word != "--slurm=") continue;
      const auto next = word + 1;
      const bool has_value = *word == "--slurm" && next != arguments.end() && is_for_srun(*next);
      // Without the space, CLI11 would take the next word for an empty value.
      *word = "--slurm= " + (has_value ? *next : "");
      if (has_value) arguments.erase(next);
    }
  }

  CLI::App app_{"Packs GPU tests and their libraries into one file that runs on any Linux.",
                "kpack"};
  Invocation result_;
  const char* heading_ = "";  // The heading in --help of the commands that are being added.
};

}  // namespace

Invocation parse_command_line(Strings arguments) {
  return CommandLineParser().parse(std::move(arguments));
}

}  // namespace kpack
