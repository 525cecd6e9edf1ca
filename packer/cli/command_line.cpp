#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "options/load.hpp"

namespace kpack {
namespace {

// The man page and the shells' completions come from the command line's own definition, and so
// cannot differ from --help. This function returns the commands that --help shows.
std::vector<const CLI::App*> commands_of(const CLI::App& app) {
  return app.get_subcommands([](const CLI::App* command) { return !command->get_group().empty(); });
}

Strings flags_of(const CLI::Option& option) {
  Strings flags;
  for (const auto& name : option.get_snames()) flags.push_back("-" + name);
  for (const auto& name : option.get_lnames()) flags.push_back("--" + name);
  return flags;
}

Strings flags_of(const CLI::App& command) {
  Strings flags;
  for (const CLI::Option* option : command.get_options()) {
    for (auto& flag : flags_of(*option)) flags.push_back(std::move(flag));
  }
  return flags;
}

// CLI11 shows a choice as "{a,b}", after the name of the value.
Strings choices_of(const CLI::Option& option) {
  const Strings parts = split(option.get_type_name(), "{}");
  return parts.size() == 3 ? split(parts[1], ",") : Strings{};
}

std::string value_of(const CLI::Option& option) {
  if (option.get_items_expected_max() == 0) return {};
  if (!option.get_option_text().empty()) return option.get_option_text();
  const std::string type = option.get_type_name();
  return type.ends_with(':') ? type.substr(0, type.size() - 1) : type;
}

// Escapes text for the man page, and ends the line.
std::string roff(const std::string& text) {
  const std::string escaped =
      replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
  return "\\&" + replace_all(escaped, "\n", "\n\\&") + "\n";
}

std::string roff_options(const CLI::App& command) {
  std::string text;
  for (const CLI::Option* option : command.get_options()) {
    if (option == command.get_help_ptr()) continue;
    const std::string head =
        option->get_positional() ? option->get_name() : join(flags_of(*option), ", ");
    text += ".TP\n\\fB" + roff(std::string(trim(head + " " + value_of(*option)))) + "\\fR" +
            roff(option->get_description());
  }
  if (!command.get_footer().empty()) text += ".PP\n.nf\n" + roff(command.get_footer()) + ".fi\n";
  return text;
}

std::string zsh_specs(const CLI::App& command) {
  std::string text;
  for (const CLI::Option* option : command.get_options()) {
    const Strings choices = choices_of(*option);
    const std::string action = choices.empty() ? "_files" : "(" + join(choices, " ") + ")";
    const std::string help =
        replace_all(replace_all(option->get_description(), "[", "\\["), "]", "\\]");
    const std::string value = option->get_items_expected_max() == 0 ? "" : ":value:" + action;
    for (const auto& flag : flags_of(*option))
      text += " \\\n      " + shell_quote(sformat("*{}[{}]{}", flag, help, value));
  }
  return text;
}

std::string man_page(const CLI::App& app) {
  std::string text = ".TH KPACK 1 \"\" \"kpack " KPACK_VERSION
                     "\"\n.SH NAME\n"
                     "kpack \\- pack GPU tests into one executable\n.SH SYNOPSIS\n"
                     ".B kpack\n.I COMMAND\n.RI [ OPTION ...]\n.SH DESCRIPTION\n";
  text += roff(app.get_description()) + roff("A bundle explains its own flags with --help.") +
          roff_options(app);
  text += ".SH COMMANDS\n";
  for (const CLI::App* command : commands_of(app)) {
    text += sformat(".SS kpack {}\n{}{}", command->get_name(),
                    roff(command->get_description() + "."), roff_options(*command));
  }
  return text +
         ".SH EXIT STATUS\n"
         "0 on success, 1 for input that is refused, 3 for a damaged bundle, and 4 for a bad "
         "command line.\n"
         "For run and merge, 1 also means that a test failed or did not run, and 5 that none "
         "passed.\n"
         ".SH SEE ALSO\nThe manual, in share/doc/kpack.";
}

std::string bash_completion(const CLI::App& app) {
  Strings first = flags_of(app);
  std::string cases;
  for (const CLI::App* command : commands_of(app)) {
    const std::string& name = first.emplace_back(command->get_name());
    for (const CLI::Option* option : command->get_options()) {
      const Strings choices = choices_of(*option);
      for (const auto& flag : choices.empty() ? Strings{} : flags_of(*option))
        cases += sformat("    *:{}:{}:*) words='{}' ;;\n", name, flag, join(choices, " "));
    }
    cases += sformat("    *:{}:*:-*) words='{}' ;;\n", name, join(flags_of(*command), " "));
  }
  return sformat(R"bash(# shellcheck shell=bash
_kpack() {{
  local words=''
  case $COMP_CWORD:${{COMP_WORDS[1]}}:$3:$2 in
    1:*) words='{}' ;;
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _kpack kpack)bash",
                 join(first, " "), cases);
}

std::string zsh_completion(const CLI::App& app) {
  std::string commands;
  std::string cases;
  for (const CLI::App* command : commands_of(app)) {
    commands += "  " + shell_quote(command->get_name() + ":" + command->get_description()) + "\n";
    cases += sformat("  {})\n    _arguments{} \\\n      '*:file:_files' ;;\n", command->get_name(),
                     zsh_specs(*command));
  }
  return sformat(R"zsh(#compdef kpack
local -a commands=(
{})
if ((CURRENT == 2)); then
  _describe command commands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac)zsh",
                 commands, cases);
}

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
    add("validate", Action::validate, "Check kpack.toml", "--config --profile");
    add("migrate", Action::migrate, "Bring kpack.toml to the current format", "--config --profile");
    add("generate", Action::generate, "Write the CMake project for kpack.toml's kernels and tests",
        "--config --profile --arch --backend --kernel")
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
    add("--markdown", reports.markdown, "Write a summary, such as $GITHUB_STEP_SUMMARY");
    add("--baseline", reports.baseline,
        "An earlier JSON report: show what newly fails, is fixed, or is slower");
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
    const auto dashes = std::ranges::find(arguments, "--");
    if (dashes != arguments.end()) result_.fleet.arguments.assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());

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
