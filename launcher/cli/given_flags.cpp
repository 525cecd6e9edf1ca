#include <CLI/CLI.hpp>
#include <array>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/user_input.hpp"
#include "cli/launcher_arguments.hpp"
#include "frameworks/framework.hpp"

namespace kpack {
namespace {

// In the order of Flag::Group.
constexpr std::array group_titles{
    "Selecting", "Running", "GPUs", "Debugging", "The console", "Reports", "In place of a run"};

constexpr const char* footer =
    R"(Arguments after -- go to the test programs. Any other flag goes to pytest, if a
pytest suite is selected. If the tests have a flag of the same name as one
above, write --kpack-NAME for the bundle's.

Exit codes:
  0  tests ran, and all passed or skipped   4  bad usage
  1  a test failed, or was not run          5  none was selected, or all skipped
  3  the file is damaged, or this host cannot run it, as for want of a GPU

It unpacks into KPACK_CACHE_DIR or, without that, ~/.cache/kpack, and keeps that
within KPACK_CACHE_SIZE (20GB). The files that a failed run wrote are kept there
too, within KPACK_KEEP_SIZE (10GB) and for KPACK_KEEP_DAYS (14).)";

// Flags that users know from other test runners, and what to use here.
using Hint = std::pair<std::string_view, const char*>;
constexpr std::array hints{
    Hint{"-R --tests-regex", "use -k WORD"},
    Hint{"-E --exclude-regex", "use -k 'not WORD'"},
    Hint{"-L --label-regex", "use -m LABEL"},
    Hint{"-LE --label-exclude", "use -m 'not LABEL'"},
    Hint{"-N --show-only", "use --list"},
    Hint{"-V -VV --extra-verbose", "use -v, with -s for the tests' output"},
    Hint{"--output-junit", "use --junit FILE"},
    Hint{"--rerun-failed", "use --last-failed"},
    Hint{"--parallel", "use -j N"},
    Hint{"--stop-on-failure", "use -x"},
    Hint{"--schedule-random", "use --shuffle"},
    Hint{"--reruns", "use --retries N"},
    Hint{"--capture", "use -s"},
    Hint{"--gtest_brief", "use -q"},
    Hint{"--version", "--info shows what made this file"},
    Hint{"--output-on-failure --tb -r -ra -rs",
         "leave it out: each failure's output, and each skip's reason, is always shown"},
};

std::string hint_for_unknown(const std::string& typed, const std::string& see_help) {
  for (const auto& [flags, hint] : hints) {
    if (contains(words(flags), typed)) return hint;
  }
  NearestMatch nearest(typed);
  for (const Flag& flag : bundle_flags()) {
    for (const auto& name : split(flag.names, ",")) {
      // A very short word is close to every flag.
      if (typed.size() > 4 && name.starts_with("--")) nearest.offer(name);
    }
  }
  return nearest.hint(see_help + ", or put a flag for the test programs after --");
}

// The hooks of a packed framework that takes unknown flags, or null.
const CommandLineHooks* hooks_in(const Manifest& manifest) {
  for (const Suite& suite : manifest.suites) {
    if (const auto* hooks = framework_named(suite.framework).hooks) return hooks;
  }
  return nullptr;
}

bool takes(const std::string& word, Flag::Takes what) {
  const Flag* flag = find_flag(word);
  return flag != nullptr && flag->takes == what;
}

bool needs_value(const std::string& word) {
  return takes(word, Flag::Takes::value) || takes(word, Flag::Takes::values);
}

// CLI11 would read the id "[a,b]" as a list, so such an id gets "./" in front. A word is no id if
// it is a flag's value, as it is after "--junit" and after "-vk".
std::string as_safe_word(const std::string& word, const std::string& previous) {
  const std::string flag =
      matches_glob("-[!-]*", previous) ? "-" + previous.substr(previous.size() - 1) : previous;
  return word.starts_with('[') && word.ends_with(']') && !needs_value(flag) ? "./" + word : word;
}

bool is_unknown_flag(const std::string& word, const std::string& previous) {
  const std::string name = word.substr(0, word.starts_with("--") ? word.find('=') : 2);
  return name.size() > 1 && name.starts_with('-') && find_flag(name) == nullptr &&
         !needs_value(previous);
}

// Turns "--kpack-html" into "--html". A flag of the bundle that has no such prefix goes into
// `given`.
std::string plain_spelling(const std::string& word, const std::string& previous,
                           GivenFlags& given) {
  const std::string name = word.substr(0, word.find('='));
  if (!name.starts_with("--") || find_flag(name) == nullptr || needs_value(previous)) return word;
  if (without_own_prefix(name) == name) given.own_flags.push_back(name);
  return without_own_prefix(word);
}

// Moves the words that are for other programs into `given`. Returns the bundle's own words, spelt
// so that CLI11 understands them.
Strings separate_words(const Strings& all, const GetManifest& manifest, GivenFlags& given) {
  Strings ours;
  for (auto next = all.begin(); next != all.end();) {
    const std::string previous = ours.empty() ? "" : ours.back();
    const std::string word = plain_spelling(*next++, previous, given);
    const auto following = next != all.end() ? std::optional(*next) : std::nullopt;
    if (word == "--") {
      given.test_arguments.assign(std::exchange(next, all.end()), all.end());
    } else if (word == "--exec" || word.starts_with("--exec=")) {
      ours.emplace_back("--exec");
      given.exec_command.assign(std::exchange(next, all.end()), all.end());
      if (word != "--exec") given.exec_command.insert(given.exec_command.begin(), word.substr(7));
    } else if (is_unknown_flag(word, previous) && hooks_in(manifest())) {
      const Strings flag = hooks_in(manifest())->read_flag(word, following, manifest());
      given.forwarded_flags.insert(given.forwarded_flags.end(), flag.begin(), flag.end());
      next += std::ssize(flag) - 1;
    } else if (word.starts_with("--") && word.find('=') + 1 == word.size()) {
      // After "--flag=", CLI11 would take the next word for the value.
      ours.insert(ours.end(), {word.substr(0, word.size() - 1), ""});
    } else if (takes(word, Flag::Takes::optional_value) && whole_number(following.value_or(""))) {
      ours.push_back(sformat("{}={}", word, *next++));
    } else if (word == "--json" && (contains(all, "--doctor") || contains(all, "--kpack-doctor"))) {
      given.doctor_as_json = true;
    } else if (matches_glob("-?=*", word) && takes(word.substr(0, 2), Flag::Takes::value)) {
      ours.insert(ours.end(), {word.substr(0, 2), word.substr(3)});
    } else {
      ours.push_back(as_safe_word(word, previous));
    }
  }
  return ours;
}

// Tells CLI11 about `flag`, so that parsing fills in `values`.
void declare(const Flag& flag, Strings& values, CLI::App& app) {
  const std::string names(flag.names);
  const auto store = [&values](const std::string& value) { values.push_back(value); };
  CLI::Option* option = nullptr;
  if (flag.takes == Flag::Takes::nothing) {
    option = app.add_flag_callback(names, [store] { store(""); });
  } else if (flag.takes == Flag::Takes::optional_value) {
    option = app.add_flag(sformat("{}{{{}}}", names, flag.value))->take_all()->each(store);
  } else {
    const char* more = flag.takes == Flag::Takes::values ? " ..." : "";
    option = app.add_option(names)->type_name(std::string(flag.value) + more)->take_all();
    option->each(store);
  }
  option->description(std::string(flag.help));
  option->group(group_titles.at(static_cast<std::size_t>(flag.group)));
  if (!flag.excludes.empty()) option->excludes(std::string(flag.excludes));
}

}  // namespace

GivenFlags read_flags(const std::string& command, const Strings& words,
                      const GetManifest& manifest) {
  GivenFlags given;
  CLI::App app("Runs the tests that kpack packed into this file.", command);
  app.set_help_flag();  // The table has --help.
  app.footer(footer)->allow_extras();
  app.get_formatter()->column_width(34);
  app.add_option("ID", given.ids, "Only these: a folder, a suite, or suite::Case")
      ->type_name("")
      ->group(group_titles.front());
  for (const Flag& flag : bundle_flags()) declare(flag, given.values[&flag], app);

  const std::string see_help = sformat("see {} --help", shell_quote(command));
  const Strings ours = separate_words(words, manifest, given);
  try {
    app.parse(Strings(ours.rbegin(), ours.rend()));  // CLI11 wants the words in reverse.
  } catch (const CLI::ParseError& error) {
    throw usage_error(error.what(), see_help);
  }
  if (given.has("--help")) {
    given.help = app.help();
    return given;
  }
  for (const auto& word : app.remaining()) {
    const std::string typed = word.substr(0, word.find('='));
    if (hooks_in(manifest()) == nullptr)
      throw usage_error("there is no flag " + typed, hint_for_unknown(typed, see_help));
    given.forwarded_flags.push_back(word);
  }
  return given;
}

}  // namespace kpack
