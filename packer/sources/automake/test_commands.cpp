// `make check` has a shell run "SETUP DRIVER FLAGS -- COMPILER TEST REDIRECTIONS". kpack's adapters
// stand in for Automake's two drivers, which need sed and awk. What remains is started in one of
// two ways. If SETUP only sets variables to fixed values, the test starts directly. Otherwise the
// Makefile's shell, which is packed, runs the text on the target.
#include "sources/automake/test_commands.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/lists.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "host/requirements.hpp"
#include "model/file_info.hpp"
#include "model/libtool.hpp"
#include "process/spawn.hpp"

namespace kpack {
namespace {

constexpr std::string_view awk_variable = "AM_TAP_AWK=";  // Names the awk of tap-driver.sh.

// Follows a driver of the project's own, and judges the .trs file as Automake's summary does.
constexpr const char* judge_by_trs = R"(
status=$?
test -f "$log" && while IFS= read -r line || test -n "$line"; do printf '%s\n' "$line"; done <"$log"
test $status -eq 0 && test -f "$log" && test -s "$b.trs" || exit 99
status=77
while read -r line || test -n "$line"; do
  case $line in :test-result:*) set -f; set x ${line#:test-result:} ;; *) continue ;; esac
  case $2 in FAIL* | XPASS* | ERROR*) exit 1 ;; PASS*) status=0 ;; esac
done <"$b.trs"
exit $status)";

// Follows a test whose output went to its log.
constexpr const char* show_log = R"(
status=$?
while IFS= read -r line || test -n "$line"; do printf '%s\n' "$line"; done <"$log"
exit $status)";

bool is_assignment(const std::string& word) {
  constexpr std::string_view name_characters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
  const auto end = word.find_first_not_of(name_characters);
  return end != 0 && end != std::string::npos && word[end] == '=';
}

// Returns the variables that `setup` gives a test, or nullopt if only a shell can tell. These forms
// are known: "A=1 B=2", "env A=1", "export A=1;" and "A=1; export A;".
std::optional<Strings> fixed_variables(const std::string& setup) {
  Environment pending;  // Set in the shell, and not yet exported.
  Strings variables;
  const Strings statements = split(setup, ";");
  for (const auto& statement : statements) {
    // A quoted semicolon leaves a quote open, and so needs the shell too.
    const auto words = literal_words(statement);
    if (!words) return std::nullopt;
    const bool is_last = &statement == &statements.back();
    const bool has_verb = !words->empty() && words->front() == (is_last ? "env" : "export");
    for (const auto& word : Strings(words->begin() + (has_verb ? 1 : 0), words->end())) {
      const std::string name = word.substr(0, word.find('='));
      if (is_assignment(word) && !is_last && !has_verb) {
        pending.set(name, word.substr(name.size() + 1));
        continue;
      }
      const auto value = pending.find(name);
      if (!is_assignment(word) && (is_last || !has_verb || !value)) return std::nullopt;
      variables.push_back(is_assignment(word) ? word : name + "=" + value.value_or(""));
      pending.unset(name);
    }
  }
  // The target's environment may have such a variable, and then the test sees the new value.
  return pending.entries().empty() ? std::optional(variables) : std::nullopt;
}

// A project may have edited its copy of a driver. That shows if Automake has the same version here.
bool is_automakes_script(const std::string& path) {
  const std::string text = try_read_file(path).value_or("");
  const auto at = text.find("\nscriptversion=");
  if (at == std::string::npos || !contains(text, "This file is maintained in Automake"))
    return false;
  const std::string version = text.substr(at, text.find('\n', at + 1) - at);
  bool differs = false;
  for (const auto& original : paths_matching("/usr/share", "automake-*/" + name_of(path))) {
    const std::string other = try_read_file(original).value_or("");
    if (other == text) return true;
    differs |= contains(other, version);
  }
  return !differs;
}

// Sets the adapter that stands in for the recipe's driver. Returns false if no adapter can.
bool replace_driver(const TestRecipe& recipe, const Makefile& makefile, Suite& suite) {
  Strings& options = suite.setup.judging.options;
  if (recipe.log.empty()) return true;
  auto driver = literal_words(recipe.driver + " " + recipe.driver_flags);
  if (!driver) return false;
  const auto script = std::ranges::find_if_not(*driver, [](const std::string& word) {
    return word == "env" || word.starts_with(awk_variable) || has_shell_name(word);
  });
  if (script == driver->end() || !is_automakes_script(makefile.locate(*script))) return false;
  if (name_of(*script) == "test-driver") return script + 1 == driver->end();
  if (name_of(*script) != "tap-driver.sh") return false;

  Strings wanted{"automake"};
  for (auto flag = script + 1; flag != driver->end(); ++flag) {
    if (*flag == "--merge" || *flag == "--ignore-exit") {
      wanted.push_back(flag->substr(2));
    } else if (*flag == "--no-merge") {
      std::erase(wanted, "merge");
    } else if (*flag == "--diagnostic-string" && flag + 1 != driver->end()) {
      ++flag;
    } else if (*flag != "--comments" && *flag != "--no-comments") {
      return false;
    }
  }
  suite.framework = "tap";
  options = wanted;
  return true;
}

// "export PATH := $(abs_builddir):$(PATH)" must extend the target's PATH, and not this machine's.
void add_exported(const Environment& exported, SuiteSetup& setup) {
  const Environment callers = Environment::inherited();
  for (const auto& entry : exported.entries()) {
    const std::string name = entry.substr(0, entry.find('='));
    const std::string old = name.ends_with("PATH") ? callers.get(name).value_or("") : "";
    const std::string list = ":" + entry.substr(name.size() + 1) + ":";
    const auto at = old.empty() ? std::string::npos : list.rfind(":" + old + ":");
    if (at == std::string::npos) {
      setup.environment.push_back(entry);
      continue;
    }
    const std::string rest = list.substr(at + old.size() + 2);
    if (at > 0)
      setup.modifications.push_back(name + "=path_list_prepend:" + list.substr(1, at - 1));
    if (!rest.empty())
      setup.modifications.push_back(name + "=path_list_append:" + rest.substr(0, rest.size() - 1));
  }
}

class CommandMaker {
 public:
  CommandMaker(const TestRecipe& recipe, const Makefile& makefile)
      : recipe_(recipe),
        makefile_(makefile),
        file_(makefile.locate(recipe.name)),
        shell_(
            find_program(makefile.value("SHELL"), Environment::inherited()).value_or("/bin/sh")) {
    const bool is_here = file_ == normal_path(join_path(makefile.folder, recipe.name));
    prefix_ = is_here ? "./" : makefile.value("srcdir") + "/";
    if (recipe.name.starts_with('/')) prefix_.clear();
    if (is_file(file_)) info_ = examine_file(real_path(file_), false, elf_files_);
  }

  TestSpec make(bool keeps_log) {
    Suite& suite = test_.suite;
    SuiteSetup& setup = suite.setup;
    setup.folder = makefile_.folder;
    add_exported(recipe_.exported, setup);
    setup.environment.push_back("srcdir=" + makefile_.value("srcdir"));
    const bool is_xfail = contains(recipe_.expected_failures, recipe_.name) ||
                          contains(recipe_.expected_failures, prefix_ + recipe_.name);
    const auto wrapper = LibtoolWrapper::at(file_);
    if (wrapper && (wrapper->must_relink || !is_file(wrapper->program)))
      test_.unbuilt = wrapper->program;
    if (!status_of(file_) && !makefile_.is_phony(recipe_.name)) test_.unbuilt = file_;

    if (!recipe_.has_hard_errors) setup.judging.options = {"no-hard-errors"};
    if (!replace_driver(recipe_, makefile_, suite)) {
      start_own_driver(is_xfail);
      return test_;
    }
    setup.judging.will_fail = is_xfail;
    // The wrapper needs sed and ls on the target, and a log compiler may need the wrapper.
    if (recipe_.compiler.empty()) wrapper_ = wrapper;
    keeps_log &= suite.framework == "gnu";
    if (keeps_log || !missing_log_folder().empty() || !start_directly()) start_by_shell(keeps_log);
    return test_;
  }

 private:
  // Automake makes the log's folder, in which a test may write. Returns "" if that folder is there.
  [[nodiscard]] std::string missing_log_folder() const {
    const std::string folder = parent_of(recipe_.log);
    return folder.empty() || is_folder(join_path(makefile_.folder, folder)) ? "" : folder;
  }

  // The words that start the test itself.
  [[nodiscard]] Strings test_words() const {
    if (wrapper_) return {wrapper_->program};
    // A script sees the path by which it was started, and naming the interpreter keeps that path as
    // it is in place. It also shows the other stages that the test needs Python.
    const Strings& line = info_.interpreter;
    if (line.empty() || !recipe_.compiler.empty()) return {prefix_ + recipe_.name};
    const std::string name = interpreter_name(line);
    if (line.size() > 2 || (!has_shell_name(name) && !has_python_name(name)))
      return {prefix_ + recipe_.name};
    Strings words(std::ranges::find(line, name), line.end());
    words.push_back(prefix_ + recipe_.name);
    return words;
  }

  bool start_directly() {
    SuiteSetup& setup = test_.suite.setup;
    const auto variables = fixed_variables(recipe_.setup);
    auto words = literal_words(recipe_.compiler);
    // A shell runs a script that has no #! line, and reports a file that cannot run as a failure.
    const bool can_start = info_.can_run() || cpu_of_program(file_) != nullptr;
    if (!variables || !words || !recipe_.redirections.empty() || (words->empty() && !can_start))
      return false;
    append(*words, test_words());
    Strings all = setup.environment;
    append(all, setup.modifications);
    append(all, *variables);
    const auto sets = [&](const Strings& list, const std::string& name) {
      return std::ranges::any_of(list, [&](const auto& each) { return each.starts_with(name); });
    };
    const std::string& first = words->front();
    std::optional<std::string> program;
    if (contains(first, "/")) {
      program = first.starts_with('/') ? first : normal_path(join_path(setup.folder, first));
    } else if (!sets(all, "PATH=")) {
      program = find_program(first, Environment::inherited());
    }
    // A modification is applied after the variables, so it would not be replaced by one.
    const auto is_modified = [&](const std::string& variable) {
      return sets(setup.modifications, variable.substr(0, variable.find('=') + 1));
    };
    if (!program || !is_file(*program) || std::ranges::any_of(*variables, is_modified))
      return false;

    test_.program = *program;
    setup.arguments.assign(words->begin() + 1, words->end());
    append(setup.environment, *variables);
    if (wrapper_ && !wrapper_->library_path.empty())
      setup.modifications.push_back("LD_LIBRARY_PATH=path_list_prepend:" + wrapper_->library_path);
    return true;
  }

  // Has the shell run `script`, with `words` as "$@" and the variables that Automake's recipe sets.
  void run_script(const std::string& script, const Strings& words) {
    const std::string& log = recipe_.log;
    const std::string name = shell_quote(recipe_.name);
    std::string start = sformat("dir={}; tst={}; ", shell_quote(prefix_), name);
    if (!log.empty()) {
      start += sformat("f=$tst; tst=$dir$f; log={}; b=${{log%.log}}; ", shell_quote(log));
      if (const std::string folder = missing_log_folder(); !folder.empty())
        start += sformat("mkdir -p {}; ", shell_quote(folder));
    }
    test_.program = shell_;
    test_.suite.setup.arguments = {"-c", start + script, name_of(shell_)};
    append(test_.suite.setup.arguments, words);
  }

  void start_by_shell(bool keeps_log) {
    Strings words = literal_words(recipe_.compiler).value_or(Strings{});
    const std::string compiler = words.empty() ? recipe_.compiler : "";
    // In the serial harness, the setup may end in a program that gets the test as its argument.
    if (recipe_.log.empty() && !fixed_variables(recipe_.setup)) {
      return run_script(sformat("{} \"$@\" {}", recipe_.setup, recipe_.redirections),
                        {prefix_ + recipe_.name});
    }
    append(words, test_words());

    // A second shell takes the driver's place. The redirections are the driver's, so they must not
    // move the test's output, which waits in two descriptors that the project does not use.
    std::string start = "exec \"$@\"";
    std::string saving;
    if (keeps_log) {
      start += " >\"$0\" 2>&1";
    } else if (!recipe_.redirections.empty()) {
      std::string unused = "3456789";
      std::erase_if(unused, [&](char digit) {
        return contains(recipe_.redirections, std::string(1, digit)) ||
               contains(recipe_.setup, std::string{digit, '>'});
      });
      unused += "78";
      saving = sformat("exec {}>&1 {}>&2 >&2; ", unused.substr(0, 1), unused.substr(1, 1));
      start += sformat(" >&{0} 2>&{1} {0}>&- {1}>&-", unused.substr(0, 1), unused.substr(1, 1));
    }
    if (wrapper_ && !wrapper_->library_path.empty()) {
      start = sformat("export LD_LIBRARY_PATH={}\"${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}\"; {}",
                      shell_quote(wrapper_->library_path), start);
    }
    run_script(
        sformat(R"({}{} {} -c {} "$log" {} "$@" {}{})", saving, recipe_.setup, shell_quote(shell_),
                shell_quote(start), compiler, recipe_.redirections, keeps_log ? show_log : ""),
        words);
  }

  void start_own_driver(bool is_xfail) {
    // As arguments, the driver's words show the later stages which tools and Python to pack.
    Strings words = literal_words(recipe_.driver).value_or(Strings{});
    if (!words.empty() && is_assignment(words.front())) words.insert(words.begin(), "env");
    for (auto& word : words) {
      if (!word.starts_with(awk_variable)) continue;
      const std::string awk = word.substr(awk_variable.size());
      word = std::string(awk_variable) + find_program(awk, Environment::inherited()).value_or(awk);
    }
    // Automake's summary goes by the .trs file alone, so an earlier run's must not be there.
    run_script(sformat(": >\"$b.trs\"; {} {} --test-name \"$f\" --log-file \"$log\" --trs-file "
                       "\"$b.trs\" --color-tests no --enable-hard-errors {} --expect-failure {} {} "
                       "-- {} \"$tst\" {}{}",
                       recipe_.setup, words.empty() ? recipe_.driver : "\"$@\"",
                       recipe_.has_hard_errors ? "yes" : "no", is_xfail ? "yes" : "no",
                       recipe_.driver_flags, recipe_.compiler, recipe_.redirections, judge_by_trs),
               words);
  }

  const TestRecipe& recipe_;
  const Makefile& makefile_;
  const std::string file_;
  const std::string shell_;
  std::string prefix_;  // What goes before the test's name, as "./" does.
  const ElfFiles elf_files_;
  FileInfo info_;
  std::optional<LibtoolWrapper> wrapper_;  // Set if the wrapper is passed by.
  TestSpec test_{{.framework = "gnu", .declared_by = "Automake"}};
};

}  // namespace

std::optional<Strings> literal_words(const std::string& text) {
  char quote = 0;
  for (const char c : text) {
    if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = quote == 0 ? c : '\0';
    } else if (quote != '\'' &&
               contains(quote == 0 ? "$`\\;&|<>()*?[]{}~#!\n" : "$`\\", std::string(1, c))) {
      return std::nullopt;
    }
  }
  return shell_words(text);
}

TestSpec test_for(const TestRecipe& recipe, const Makefile& makefile, bool keeps_log) {
  return CommandMaker(recipe, makefile).make(keeps_log);
}

}  // namespace kpack
