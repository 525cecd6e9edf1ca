#include "cli/launcher_arguments.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/user_input.hpp"
#include "gpu/needs.hpp"

namespace kpack {
namespace {

using Action = LauncherOptions::Action;
using Group = Flag::Group;

constexpr std::size_t most_runs = 100'000;  // Retries, or rounds.
constexpr std::size_t most_tests = 1'000'000'000;
constexpr std::size_t most_workers = 4096;

Action action_of(const GivenFlags& given) {
  constexpr std::array actions{
      std::pair{"--help", Action::help},     std::pair{"--list", Action::list},
      std::pair{"--exec", Action::exec},     std::pair{"--gtest_list_tests", Action::gtest_list},
      std::pair{"--info", Action::info},     std::pair{"--doctor", Action::doctor},
      std::pair{"--verify", Action::verify}, std::pair{"--extract", Action::extract},
      std::pair{"--cache", Action::cache},   std::pair{"--debugger", Action::debug}};
  for (const auto& [flag, action] : actions) {
    if (given.has(flag)) return action;
  }
  return Action::run;
}

bool lists(Action action) {
  return action == Action::list || action == Action::gtest_list;
}

bool selects_tests(Action action) {
  return action == Action::run || lists(action);
}

// Returns the flags of the profile `typed` or, if none was typed, of the default profile.
Strings flags_of_profile(const std::optional<std::string>& typed, const Manifest& manifest) {
  const std::string name = typed.value_or(manifest.default_profile);
  if (name.empty()) return {};
  if (manifest.profiles.contains(name)) return manifest.profiles.at(name);
  NearestMatch nearest(name);
  for (const auto& known : manifest.profiles) nearest.offer(known.first);
  throw usage_error(sformat("there is no profile {}", shell_quote(name)),
                    nearest.hint("see --info for those that there are"));
}

// Refuses "--list --junit r.xml", say, or the user might think that a report was written.
void refuse_ignored_flags(const GivenFlags& given, Action action) {
  if (action == Action::run) return;
  const auto is_action = [](const auto& each) {
    return each.first->group == Group::instead_of_run && !each.second.empty();
  };
  const Flag* chosen = std::ranges::find_if(given.values, is_action)->first;
  const auto refuse = [&](const std::string& name) {
    throw usage_error(sformat("{} cannot go with {}", chosen->name(), name), "give one at a time");
  };
  for (const auto& [flag, values] : given.values) {
    const Group group = flag->group;
    const bool fits = action == Action::exec || action == Action::debug
                          ? group == Group::debugging || flag == find_flag("--output-dir")
                          : group != Group::instead_of_run && group != Group::reports &&
                                (lists(action) || group != Group::selecting);
    if (!values.empty() && !fits && flag != chosen) refuse(flag->name());
  }
  if (lists(action)) return;
  if (!given.ids.empty()) refuse("ID");
  if (!given.test_arguments.empty() && action != Action::debug) refuse("arguments after --");
  if (!given.forwarded_flags.empty()) refuse(given.forwarded_flags.front());
}

// A conftest.py may have a --verify of its own, and ours would exit 0 without running a test. This
// check knows the options that the packer saw, and the framework checks for others as it starts.
void refuse_clashing_flags(const Strings& flags, const LauncherInputs& inputs) {
  Strings of_tests;
  try {
    if (!flags.empty()) of_tests = inputs.manifest().python.options;
  } catch (const Error&) {
    return;  // --help and --cache work in a damaged bundle.
  }
  for (const auto& flag : flags) {
    if (!contains(of_tests, flag)) continue;
    const Diagnostic clash = flag_clash(flag);
    throw usage_error(clash.problem, clash.remedy);
  }
}

std::optional<std::size_t> count_for(const GivenFlags& given, const char* flag, std::size_t least,
                                     std::size_t most) {
  const auto text = given.last(flag);
  return text ? std::optional(parse_count(flag, *text, least, most)) : std::nullopt;
}

// A profile's -k or -m is joined to the user's with "and". The user's "" cancels the profile's.
std::string expression_for(const char* flag, const GivenFlags& given, const Strings& profile) {
  const Strings& texts = given.all(flag);
  const bool in_profile =
      std::ranges::any_of(profile, [&](const auto& word) { return word.starts_with(flag); });
  if (texts.size() > (in_profile ? 2U : 1U))
    throw usage_error(sformat("{} is given twice", flag), "join the two with and, or with or");
  if (texts.size() == 2 && !contains(texts, ""))
    return sformat("({}) and ({})", texts[0], texts[1]);
  return given.last(flag).value_or("");
}

SelectionOptions read_selection(const GivenFlags& given, const Strings& profile,
                                const LauncherInputs& inputs) {
  SelectionOptions selection{.ids = given.ids,
                             .deselected = given.all("--deselect"),
                             .keywords = expression_for("-k", given, profile),
                             .labels = expression_for("-m", given, profile),
                             .gtest_filter = given.last("--gtest_filter").value_or(""),
                             .shard = shard_for(given.last("--shard"), inputs.environment)};
  for (const char* flag : {"-k", "-m"}) {
    if (given.last(flag) == "") selection.emptied.emplace_back(flag);
  }
  for (const Framework* framework : all_frameworks()) {
    if (framework->hooks != nullptr)
      framework->hooks->resolve_ids(selection.ids, selection.deselected, inputs.manifest());
  }
  return selection;
}

unsigned read_seed(const GivenFlags& given, unsigned random_seed) {
  if (!given.has("--shuffle") && !given.has("--gtest_shuffle")) return 0;
  std::string text = given.last("--shuffle").value_or("random");
  const std::string gtest_seed = given.last("--gtest_random_seed").value_or("0");
  if (text == "random" && gtest_seed != "0") text = gtest_seed;
  return text == "random" ? random_seed
                          : static_cast<unsigned>(parse_count("the seed", text, 1, largest_seed));
}

RunPolicy read_policy(const GivenFlags& given, Action action, const LauncherInputs& inputs) {
  const bool fails_fast =
      given.has("-x") || inputs.environment.get("GTEST_FAIL_FAST").value_or("0") != "0";
  return {.list_only = lists(action),
          .max_failures = count_for(given, "--maxfail", 0, most_tests).value_or(fails_fast ? 1 : 0),
          .retries = count_for(given, "--retries", 0, most_runs).value_or(0),
          .rounds = count_for(given, "--repeat", 1, most_runs).value_or(1),
          .isolate = given.has("--isolate"),
          .batch = given.has("--batch"),
          .run_disabled = given.has("--gtest_also_run_disabled_tests"),
          .shuffle_seed = read_seed(given, inputs.random_seed),
          .arguments = given.test_arguments,
          .forwarded_flags = given.forwarded_flags};
}

// "-n 0" and "-n logical" mean what users of -n expect: no parallelism, and auto.
void read_workers(const GivenFlags& given, LauncherOptions& options) {
  for (const std::string flag : {"-j", "-n"}) {
    const auto text = given.last(flag);
    if (!text) continue;
    options.workers_are_auto = text == "auto" || text == "logical";
    const bool is_one = options.workers_are_auto || (flag == "-n" && text == "0");
    const auto number = is_one ? 1 : number_in(*text, 1, most_workers);
    const std::string hint = sformat("give auto, or a whole number from 1 to {}", most_workers);
    if (!number) throw bad_value(flag, *text, hint);
    options.policy.workers = *number;
  }
}

TimeLimits read_limits(const GivenFlags& given) {
  TimeLimits limits;
  if (const auto text = given.last("--timeout"))
    limits.each_case = limits.listing = parse_seconds("--timeout", *text);
  if (const auto text = given.last("--global-timeout"))
    limits.run = parse_seconds("--global-timeout", *text);
  return limits;
}

GpuOptions read_gpus(const GivenFlags& given, const Environment& environment) {
  GpuOptions gpu{.each = given.has("--each-gpu"),
                 .allow_none = given.has("--allow-no-gpu"),
                 .required = count_for(given, "--require-gpu", 1, most_gpus).value_or(0)};
  const std::string allowed = lower_case(environment.get("KPACK_ALLOW_NO_GPU").value_or(""));
  gpu.allow_none |= gpu.required == 0 && matches_any({"1", "true", "yes", "on"}, allowed);
  if (const auto text = given.last("--gpus")) {
    gpu.chosen = words(replace_all(*text, ",", " "));
    if (gpu.chosen.empty()) throw bad_value("--gpus", *text, "give numbers or UUIDs, as in 4,5");
  }
  return gpu;
}

Strings read_wrapper(const GivenFlags& given) {
  const std::string text = given.last("--wrapper").value_or("");
  if (auto parts = shell_words(text)) return *parts;
  throw bad_value("--wrapper", text, "close its quotes");
}

ConsoleOptions read_console(const GivenFlags& given) {
  ConsoleOptions console{.verbosity = (given.has("-v") ? 1 : 0) - (given.has("-q") ? 1 : 0),
                         .show_output = given.has("-s"),
                         .slowest = count_for(given, "--durations", 0, most_tests)};
  const std::string colour = given.last("--color").value_or("auto");
  if (matches_any({"yes", "always", "true", "1"}, colour)) console.colour = true;
  if (matches_any({"no", "never", "false", "0"}, colour)) console.colour = false;
  if (!console.colour && colour != "auto")
    throw bad_value("--color", colour, "give yes, no or auto");
  return console;
}

std::string host_name_for(const std::optional<std::string>& typed, const LauncherInputs& inputs) {
  if (typed && !typed->empty()) return *typed;
  return inputs.environment.get("SLURMD_NODENAME").value_or(inputs.host_name);
}

std::string fill_in(const std::string& path, const std::string& host, const std::string& shard) {
  return replace_all(replace_all(path, "{shard}", shard), "{host}", replace_all(host, "/", "_"));
}

// A request for GoogleTest's own report, such as "xml:out/".
struct GtestOutput {
  std::string source;  // The flag or variable.
  std::string text;

  [[nodiscard]] std::string format() const { return text.substr(0, text.find(':')); }
  [[nodiscard]] std::string path() const {
    if (!contains(text, ":")) return "test_detail." + text;
    const std::string given = text.substr(text.find(':') + 1);
    return given.empty() ? "./" : given;
  }
};

// As in GoogleTest, the flag wins over GTEST_OUTPUT, which wins over Bazel's XML_OUTPUT_FILE even
// when it is empty. The variables are ignored unless tests are to run.
std::optional<GtestOutput> gtest_output(const std::optional<std::string>& typed, bool is_run,
                                        const Environment& environment) {
  if (typed) return GtestOutput{"--gtest_output", *typed};
  if (!is_run) return std::nullopt;
  if (const auto text = environment.find("GTEST_OUTPUT"))
    return text->empty() ? std::nullopt : std::optional(GtestOutput{"GTEST_OUTPUT", *text});
  const auto path = environment.get("XML_OUTPUT_FILE");
  return path ? std::optional(GtestOutput{"XML_OUTPUT_FILE", "xml:" + *path}) : std::nullopt;
}

void read_outputs(const GivenFlags& given, const LauncherInputs& inputs, LauncherOptions& options) {
  options.host_name = host_name_for(given.last("--host-name"), inputs);
  const std::string shard = std::to_string(options.selection.shard.index);
  const auto path_for = [&](const char* flag) -> std::optional<std::string> {
    const auto text = given.last(flag);
    if (!text) return std::nullopt;
    if (!text->starts_with('-')) return fill_in(*text, options.host_name, shard);
    // The path was probably left out, so that the next flag took its place.
    throw bad_value(flag, *text, "give it a path; for one of that name, write ./" + *text);
  };
  options.junit_path = path_for("--junit");
  options.json_path = path_for("--json");
  options.html_path = path_for("--html");
  options.output_folder = path_for("--output-dir");
  const auto output =
      gtest_output(given.last("--gtest_output"), options.action == Action::run, inputs.environment);
  if (!output) return;
  if (output->format() != "xml" && output->format() != "json") {
    throw bad_value(output->source, output->text,
                    "give xml:FILE, xml:FOLDER/, json:FILE or json:FOLDER/");
  }
  options.gtest_report_format = output->format();
  options.gtest_report_source = output->source;
  options.gtest_report_path = fill_in(output->path(), options.host_name, shard);
}

// The flags that change how a test runs, for the command that repeats a failure.
Strings repeat_flags_for(const GivenFlags& given, const LauncherOptions& options) {
  const RunPolicy& policy = options.policy;
  Strings flags;
  const auto add_if = [&](bool is_wanted, const Strings& more) {
    if (is_wanted) flags.insert(flags.end(), more.begin(), more.end());
  };
  for (const char* flag : {"--timeout", "--wrapper"})
    add_if(given.has(flag), {flag, given.last(flag).value_or("")});
  add_if(policy.shuffle_seed != 0, {sformat("--shuffle={}", policy.shuffle_seed)});
  add_if(options.gpu.required > 0, {sformat("--require-gpu={}", options.gpu.required)});
  for (const char* flag : {"--no-cache", "--allow-no-gpu", "--isolate", "--batch", "--cores",
                           "--gtest_also_run_disabled_tests"})
    add_if(given.has(flag), {flag});
  add_if(policy.rounds > 1, {"--repeat", std::to_string(policy.rounds)});
  add_if(true, policy.forwarded_flags);
  add_if(!policy.arguments.empty(), {"--"});
  add_if(true, policy.arguments);
  return flags;
}

// Returns the last value of the flag `name` in `words`, however wrong the other words are. It also
// finds a flag that a parser would take for a missing value, as in "--timeout --junit r.xml".
std::optional<std::string> find_value(const Strings& words, std::string_view name) {
  std::optional<std::string> value;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::size_t equals = word->find('=');
    if (find_flag(word->substr(0, equals)) != find_flag(name)) continue;
    if (equals != std::string::npos) {
      value = word->substr(equals + 1);
    } else if (word + 1 != words.end() && !word[1].starts_with('-')) {
      value = word[1];
    }
  }
  return value;
}

// Whether `words` ask for a run of the tests, however wrong they are otherwise.
bool asks_to_run(const Strings& words) {
  return std::none_of(words.begin(), std::ranges::find(words, "--"), [](const auto& word) {
    const Flag* flag = find_flag(word.substr(0, word.find('=')));
    return flag != nullptr && flag->group == Group::instead_of_run;
  });
}

// The words that are meant for the bundle itself, after those of any profile that applies.
Strings own_words(const LauncherInputs& inputs) {
  const Strings& all = inputs.arguments;
  const auto end = std::ranges::find_if(all, [](const auto& word) {
    return word == "--" || matches_any({"--exec", "--exec=*"}, without_own_prefix(word));
  });
  Strings words(all.begin(), end);
  try {
    const Strings profile =
        asks_to_run(all) ? flags_of_profile(find_value(words, "--profile"), inputs.manifest())
                         : Strings{};
    words.insert(words.begin(), profile.begin(), profile.end());
  } catch (const Error&) {
    // The profile is unknown or the bundle is damaged, so only the user's own flags are known.
  }
  return words;
}

// The text for {shard}. A refused "3/2" still means shard 3. If the shard is unknown, the
// placeholder stays, so that no other shard's report is taken for this shard's.
std::string shard_in_paths(const std::optional<std::string>& typed,
                           const Environment& environment) {
  try {
    return std::to_string(shard_for(typed, environment).index);
  } catch (const Error&) {
    const auto index = whole_number(split(typed.value_or("/"), "/").front());
    return index ? std::to_string(*index) : "{shard}";
  }
}

}  // namespace

LauncherOptions parse_launcher_arguments(const LauncherInputs& inputs) {
  GivenFlags given = read_flags(inputs.command, inputs.arguments, inputs.manifest);
  const Strings own_flags = given.own_flags;
  refuse_clashing_flags(own_flags, inputs);
  Strings profile;
  if (selects_tests(action_of(given)))
    profile = flags_of_profile(given.last("--profile"), inputs.manifest());
  if (!profile.empty()) {
    Strings words = profile;
    words.insert(words.end(), inputs.arguments.begin(), inputs.arguments.end());
    given = read_flags(inputs.command, words, inputs.manifest);
  }
  const Action action = action_of(given);
  if (action == Action::help) return {.action = action, .help = given.help};
  refuse_ignored_flags(given, action);
  if (action == Action::exec && given.exec_command.empty())
    throw usage_error("--exec needs a program", "--info shows those that are packed");

  LauncherOptions options{.command = inputs.command,
                          .arguments = inputs.arguments,
                          .action = action,
                          .doctor_as_json = given.doctor_as_json,
                          .last_failed = given.has("--last-failed"),
                          .keep = given.has("--keep"),
                          .cores = given.has("--cores"),
                          .no_cache = given.has("--no-cache"),
                          .extract_folder = given.last("--extract").value_or(""),
                          .cache_action = given.last("--cache").value_or(""),
                          .exec_command = given.exec_command,
                          .debugged_test = given.last("--debugger").value_or(""),
                          .skip_files = given.all("--skip-file"),
                          .balance_report = given.last("--balance"),
                          .policy = read_policy(given, action, inputs),
                          .gpu = read_gpus(given, inputs.environment),
                          .limits = read_limits(given),
                          .wrapper = read_wrapper(given),
                          .console = read_console(given)};
  if (selects_tests(action)) options.selection = read_selection(given, profile, inputs);
  options.own_flags = own_flags;
  read_workers(given, options);
  read_outputs(given, inputs, options);
  options.repeat_flags = repeat_flags_for(given, options);
  // A repeat already has the profile's flags that matter, and the default must not narrow it.
  if (selects_tests(action) && !inputs.manifest().default_profile.empty())
    options.repeat_flags.insert(options.repeat_flags.begin(), "--profile=");
  return options;
}

Strings requested_reports(const LauncherInputs& inputs) {
  const Strings words = own_words(inputs);
  const std::string host = host_name_for(find_value(words, "--host-name"), inputs);
  const std::string shard = shard_in_paths(find_value(words, "--shard"), inputs.environment);
  // With --doctor, --json takes no path.
  const auto json = contains(words, "--doctor") ? std::nullopt : find_value(words, "--json");
  const auto output = gtest_output(find_value(words, "--gtest_output"),
                                   asks_to_run(inputs.arguments), inputs.environment);
  const bool names_a_file = output && (output->format() == "xml" || output->format() == "json");
  Strings paths;
  for (const auto& path : {find_value(words, "--junit"), json, find_value(words, "--html"),
                           names_a_file ? std::optional(output->path()) : std::nullopt}) {
    if (path) paths.push_back(fill_in(*path, host, shard));
  }
  return paths;
}

}  // namespace kpack
