#include "cli/manual.hpp"

#include "base/format.hpp"
#include "base/text.hpp"

namespace kpack {
namespace {

// The commands that --help shows.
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

}  // namespace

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

}  // namespace kpack
