// Even `make -n` and `make -p` bring the Makefile itself up to date, which may run configure. So
// make is asked in two steps, each with a second makefile that is read after the project's.
//
// The first ends in $(error), so make stops before it has started any recipe, and -p prints the
// rules. The second is a dry run of the tests' logs, for which every other file that the first step
// named is declared old. Two of Automake's variables are replaced there, so that the printed recipe
// falls into its parts.
#include "sources/automake/makefile.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "process/spawn.hpp"

namespace kpack {
namespace {

constexpr double seconds_for_make = 300;
constexpr std::size_t longest_answer = std::size_t{1} << 30U;
constexpr std::string_view mark = "<kpack>";

// kpack_built and kpack_helpers are what `make` and `make check` build. kpack_defined names the
// variables that the makefiles set.
constexpr const char* questions = R"(
kpack_built = $(PROGRAMS) $(LTLIBRARIES) $(SCRIPTS)
kpack_helpers = $(foreach prefix,check dist_check nodist_check,\
  $(foreach kind,LIBRARIES LTLIBRARIES PROGRAMS SCRIPTS DATA HEADERS,$($(prefix)_$(kind))))
kpack_defined = $(foreach name,$(.VARIABLES),$(if $(filter file override,$(origin $(name))),$(name)))
$(foreach name,TESTS TEST_LOGS TEST_SUITE_LOG SUBDIRS BUILT_SOURCES AM_MAKEFLAGS SHELL srcdir \
  abs_top_srcdir abs_top_builddir PACKAGE PACKAGE_VERSION MAKEFILE_LIST \
  kpack_built kpack_helpers kpack_defined,$(info <kpack>$(name)=$($(name))))
$(error <kpack>)
)";

// A target's variables hold for its prerequisites too. So kpack-N, a prerequisite of the Nth log,
// is started with that test's environment. The "+" makes its line run in a dry run.
constexpr const char* dry_run_rules = R"(
override am__check_pre = <kpack>$@<kpack>$<<kpack>$(DISABLE_HARD_ERRORS)<kpack>$(XFAIL_TESTS)<kpack>\
  $(AM_TESTS_ENVIRONMENT) $(TESTS_ENVIRONMENT)<kpack>
override am__common_driver_flags = <kpack>
kpack_note = command -p cat /proc/$$$$/environ >$(kpack_scratch)/$@; :
check: check-am kpack-below ;
check-am: check-TESTS ;
check-TESTS: kpack-serial ;
.PHONY: check check-am check-TESTS kpack-below kpack-serial
kpack-below: ; +@$(kpack_note)
kpack-serial: ; +@$(kpack_note) \
  $(info <kpack>serial<kpack>$(XFAIL_TESTS)<kpack>$(TESTS_ENVIRONMENT)<kpack>$(AM_TESTS_FD_REDIRECT))
)";

// Make and the shell set these for themselves.
bool is_makes_own(const std::string& name) {
  return matches_any({"MAKEFLAGS", "GNUMAKEFLAGS", "MFLAGS", "MAKELEVEL", "MAKEOVERRIDES",
                      "MAKEFILES", "MAKEFILE_LIST", "MAKE_TERM*", "MAKE_RESTARTS", "kpack_*"},
                     name);
}

struct Answer {
  Ending ending;
  std::string output;
  std::string errors;
};

Answer ask(const Makefile& makefile, const std::string& text, const Strings& words,
           const Environment& environment, const std::string& scratch) {
  auto make = find_program("gmake", environment);
  if (!make) make = find_program("make", environment);
  if (!make) {
    throw Error(sformat("{} is an Automake build tree, and make was not found",
                        shown_path(makefile.folder)),
                "install GNU make, or put its folder on PATH");
  }
  const std::string own = join_path(scratch, "kpack.mk");
  Fd::open(own, O_WRONLY | O_CREAT).write(text);
  const Fd errors = Fd::open(join_path(scratch, "errors"), O_WRONLY | O_CREAT);
  Command command{
      .arguments = {*make, "-r", "-f", name_of(makefile_in(makefile.folder)), "-f", own},
      .environment = environment,
      .folder = makefile.folder,
      .errors = errors.get()};
  for (const Strings* more : {&makefile.arguments, &words})
    command.arguments.insert(command.arguments.end(), more->begin(), more->end());
  auto [ending, output] = run_captured(command, seconds_for_make, longest_answer);
  return {ending, std::move(output), read_file(join_path(scratch, "errors"))};
}

Error cannot_read(const Makefile& makefile, const Answer& answer) {
  Strings lines = split(trim(answer.errors), "\n");
  std::erase_if(lines, [](const auto& line) { return contains(line, "recipe for target 'check"); });
  return Error(sformat("make cannot list the tests of {}: it {}\n{}", shown_path(makefile.folder),
                       answer.ending.describe(), join(lines, "\n").substr(0, 4000)),
               "see that `make check` works there, with GNU make");
}

// Reads the part "Files" of make's database, in which an empty line ends each file's entry.
void read_rules(const Strings& lines, std::map<std::string, MakeRule>& rules) {
  MakeRule* rule = nullptr;
  bool is_target = true;
  for (auto at = std::ranges::find(lines, "# Files"); at != lines.end(); ++at) {
    const std::string& line = *at;
    const auto colon = line.find(':');
    if (line.starts_with("# files hash-table stats")) return;
    if (line.empty() || line == "# Not a target:") {
      rule = nullptr;
      is_target = line.empty();
    } else if (line.starts_with('\t')) {
      if (rule != nullptr && !trim(line).empty()) rule->recipe.emplace_back(trim(line));
    } else if (!line.starts_with('#') && colon != std::string::npos && !contains(line, "= ")) {
      rule = &rules[line.substr(0, colon)];
      rule->is_target = is_target;
      Strings* list = &rule->prerequisites;
      for (auto& word : words(line.substr(colon + 1))) {
        if (word == "|") list = &rule->order_only;
        if (word != "|" && word != ":") list->push_back(std::move(word));
      }
    }
  }
}

Strings parts_of(std::string_view line) {
  Strings parts;
  for (auto at = line.find(mark); at != std::string_view::npos; at = line.find(mark)) {
    parts.emplace_back(trim(line.substr(0, at)));
    line.remove_prefix(at + mark.size());
  }
  parts.emplace_back(trim(line));
  return parts;
}

Environment environment_in(const std::string& path) {
  Environment environment;
  for (const auto& entry : split(try_read_file(path).value_or(""), std::string(1, '\0'))) {
    const auto equals = entry.find('=');
    if (equals != std::string::npos && !is_makes_own(entry.substr(0, equals)))
      environment.set(entry.substr(0, equals), entry.substr(equals + 1));
  }
  return environment;
}

// A variable that the Makefile exports counts even if kpack's caller has given it the same value.
Environment exported_in(const std::string& path, const Makefile& makefile) {
  static const Environment callers = Environment::inherited();
  const std::string defined = " " + makefile.value("kpack_defined") + " ";
  const Environment all = environment_in(path);
  Environment exported;
  for (const auto& entry : all.entries()) {
    const std::string name = entry.substr(0, entry.find('='));
    const std::string value = entry.substr(name.size() + 1);
    if (name != "SHELL" && (callers.find(name) != value || contains(defined, " " + name + " ")))
      exported.set(name, value);
  }
  return exported;
}

// Reads a line such as this, and returns nullopt for any other:
//   p='a'; b='a'; <>a.log<>a<><>XFAILS<>SETUP<> DRIVER --test-name … <> FLAGS -- COMPILER "$tst"
//   9>&2
std::optional<TestRecipe> read_recipe(const std::string& line, const Makefile& makefile) {
  const Strings parts = parts_of(line);
  if (parts.size() != 8) return std::nullopt;
  const std::string tail = " " + parts[7] + " ";
  const auto dashes = tail.find(" -- ");
  const auto test = tail.rfind(" \"$tst\" ");
  const auto flags = parts[6].rfind(" --test-name ");
  if (test == std::string::npos || dashes >= test || flags == std::string::npos)
    return std::nullopt;
  const std::string sources = makefile.value("srcdir") + "/";
  const auto between = [&](std::size_t start, std::size_t end) {
    return std::string(trim(std::string_view(tail).substr(start, end - start)));
  };
  return TestRecipe{.name = parts[2].substr(parts[2].starts_with(sources) ? sources.size() : 0),
                    .log = parts[1],
                    .has_hard_errors = parts[3].empty(),
                    .expected_failures = words(parts[4]),
                    .setup = parts[5],
                    .driver = parts[6].substr(0, flags),
                    .driver_flags = between(0, dashes),
                    .compiler = between(dashes + 3, test),
                    .redirections = between(test + 7, tail.size())};
}

// The logs of the parallel harness, each once, in the order of TESTS and spelled as make does.
Strings logs_of(const Makefile& makefile) {
  Strings logs;
  std::set<std::string> seen;
  for (std::string log : makefile.is_serial() ? Strings{} : makefile.list("TEST_LOGS")) {
    while (log.starts_with("./")) log.erase(0, 2);
    if (seen.insert(log).second) logs.push_back(log);
  }
  return logs;
}

Answer dry_run(const Makefile& makefile, const Strings& logs, const std::string& scratch) {
  std::string text = sformat("kpack_scratch = {}\n{}", shell_quote(scratch), dry_run_rules);
  std::set<std::string> old;
  for (const auto& named : makefile.rules) old.insert(named.first);
  for (const char* variable : {"MAKEFILE_LIST", "TESTS"}) {
    for (auto& name : makefile.list(variable)) old.insert(std::move(name));
  }
  for (std::size_t place = 0; place < logs.size(); ++place) {
    if (contains(makefile.own_rules, logs[place])) continue;
    text += sformat("check-TESTS: {0}\n{0}: kpack-{1}\n.PHONY: kpack-{1}\n", logs[place], place) +
            sformat("kpack-{}: ; +@$(kpack_note)\n", place);
    old.erase(logs[place]);
  }
  Strings words{"-n", "-k", "check"};
  for (const auto& name : old) {
    const bool is_suffix_rule = name.starts_with('.') && !contains(name, "/") &&
                                makefile.rule(name).prerequisites.empty() && name.ends_with(".log");
    if (!is_suffix_rule && !contains(Strings{"check", "check-am", "check-TESTS"}, name))
      words.push_back("-o" + name);
  }
  return ask(makefile, text, words, makefile.environment, scratch);
}

}  // namespace

std::string makefile_in(const std::string& folder) {
  for (const char* name : {"GNUmakefile", "makefile", "Makefile"}) {
    if (is_file(join_path(folder, name))) return join_path(folder, name);
  }
  return {};
}

Makefile Makefile::read(const std::string& folder, const Environment& environment,
                        const Strings& arguments) {
  Makefile makefile{.folder = folder, .environment = environment, .arguments = arguments};
  for (const auto& entry : environment.entries()) {
    const std::string name = entry.substr(0, entry.find('='));
    if (is_makes_own(name)) makefile.environment.unset(name);
  }
  Environment untranslated = makefile.environment;
  untranslated.set("LC_ALL", "C");
  const ScratchFolder scratch;
  const Answer answer = ask(makefile, questions, {"-p", "check"}, untranslated, scratch.path());
  if (!contains(answer.errors, mark)) throw cannot_read(makefile, answer);
  const Strings lines = split(answer.output, "\n");
  for (const auto& line : lines) {
    const auto equals = line.find('=');
    if (!line.starts_with(mark) || equals == std::string::npos) continue;
    makefile.values.emplace(line.substr(mark.size(), equals - mark.size()),
                            trim(std::string_view(line).substr(equals + 1)));
  }
  read_rules(lines, makefile.rules);
  return makefile;
}

void Makefile::expand_recipes() {
  const Strings logs = logs_of(*this);
  for (const auto& log : logs) {
    const std::string recipe = join(rule(log).recipe, " ");
    if (!recipe.empty() && !contains(recipe, "$(am__common_driver_flags)"))
      own_rules.push_back(log);
  }
  const ScratchFolder scratch;
  const auto noted = [&](const auto& name) { return sformat("{}/kpack-{}", scratch.path(), name); };
  const Answer answer = dry_run(*this, logs, scratch.path());
  if (!answer.ending.exited_with(0) || !is_file(noted("below"))) throw cannot_read(*this, answer);
  environment_below = environment_in(noted("below"));

  std::map<std::string, TestRecipe> by_log;
  for (const auto& line : split(replace_all(answer.output, "\\\n", " "), "\n")) {
    if (auto recipe = read_recipe(line, *this)) by_log[recipe->log] = *recipe;
    const Strings parts = parts_of(line);
    if (parts.size() != 5 || parts[1] != "serial" || !is_serial()) continue;
    TestRecipe recipe{.expected_failures = words(parts[2]),
                      .exported = exported_in(noted("serial"), *this),
                      .setup = parts[3],
                      .redirections = parts[4]};
    for (const auto& name : rules.contains("check-TESTS") ? list("TESTS") : Strings{})
      tests.emplace_back(recipe).name = name;
  }
  for (std::size_t place = 0; place < logs.size(); ++place) {
    if (by_log.contains(logs[place])) {
      tests.emplace_back(by_log[logs[place]]).exported = exported_in(noted(place), *this);
    } else if (!contains(own_rules, logs[place])) {
      own_rules.push_back(logs[place]);
    }
  }
}

bool Makefile::is_phony(const std::string& target) const {
  return contains(rule(".PHONY").prerequisites, target);
}

std::string Makefile::value(const std::string& variable) const {
  return values.contains(variable) ? values.at(variable) : "";
}

const MakeRule& Makefile::rule(const std::string& target) const {
  static const MakeRule none;
  return rules.contains(target) ? rules.at(target) : none;
}

std::string Makefile::locate(const std::string& name) const {
  const auto from = [](const std::string& start, const std::string& path) {
    return normal_path(path.starts_with('/') ? path : join_path(start, path));
  };
  const std::string here = from(folder, name);
  const std::string among_sources = from(from(folder, value("srcdir")), name);
  return !status_of(here) && status_of(among_sources) ? among_sources : here;
}

}  // namespace kpack
