#include "options/load.hpp"

#include <algorithm>
#include <type_traits>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "gpu/architecture.hpp"
#include "options/options.hpp"
#include "options/table_reader.hpp"
#include "options/tables.hpp"

namespace kpack {
namespace {

constexpr std::size_t largest_file = 16'000'000;

// The keys of the option table, followed by `others`.
Strings option_keys_and(const Strings& others) {
  Options unused;
  Strings keys;
  for (const OptionSpec& option : option_table(unused)) {
    if (!option.key.empty()) keys.push_back(option.key);
  }
  keys.insert(keys.end(), others.begin(), others.end());
  return keys;
}

void check_format(const TableReader& top) {
  const std::string format = top.text_or_number("format").value_or("");
  if (format.empty()) {
    throw top.error("format", "is missing",
                    sformat("start the file with format = {}", config_format));
  }
  if (format != std::to_string(config_format)) {
    throw top.error("format", sformat("is {}, and this kpack reads {}", format, config_format),
                    whole_number(format) > config_format ? "use a newer kpack" : "correct it");
  }
}

// Reads the option's key, which `table` has, into an option that takes one string.
void read_text(const TableReader& table, const OptionSpec& option, const PathReader& paths,
               std::string& value) {
  value = option.kind == ValueKind::choice
              ? table.choice(option.key, split(option.value_name, "|")).value()
              : table.text(option.key).value();
  const bool names_a_path = option.kind == ValueKind::program_or_path &&
                            (contains(value, "/") || is_folder(paths.locate(value)));
  if (option.kind == ValueKind::path || names_a_path) value = paths.locate(value);
}

// Returns the values of the option's key, for an option that takes a list.
Strings read_list(const TableReader& table, const OptionSpec& option, PathReader& paths) {
  if (option.kind == ValueKind::variables) return table.assignments(option.key);
  if (option.kind == ValueKind::architectures) return read_architectures(table, option.key);
  if (takes_paths(option.kind)) return paths.read(table, option.key, option.kind);
  if (option.kind == ValueKind::programs) {
    Strings values = table.texts(option.key);
    for (auto& value : values) value = contains(value, "/") ? paths.locate(value) : value;
    return values;
  }
  if (option.kind != ValueKind::library_versions || !table.is_table(option.key))
    return table.texts(option.key);
  Strings values;
  for (const auto& [glob, oldest] : table.pairs(option.key))
    values.push_back(oldest.empty() ? glob : sformat("{}>={}", glob, oldest));
  return values;
}

// Reads the keys of the top level or of a profile, over what `options` has already.
void read_option_keys(const TableReader& table, const std::string& folder, Options& options) {
  PathReader paths(folder, options.config.named_paths);
  for (const OptionSpec& option : option_table(options)) {
    if (option.key.empty() || !table.has(option.key)) continue;
    if (option.kind == ValueKind::boolean) {
      *std::get<bool*>(option.member) = table.boolean(option.key);
    } else if (option.kind == ValueKind::compression_level) {
      const auto levels = table.numbers(option.key, 1, highest_level);
      if (levels.size() != 1) throw table.error(option.key, "must be one number", "choose one");
      *std::get<int*>(option.member) = levels.front();
    } else if (const auto* values = std::get_if<Strings*>(&option.member)) {
      if (option.kind != ValueKind::variables) (*values)->clear();
      for (auto& value : read_list(table, option, paths)) (*values)->push_back(std::move(value));
    } else {
      read_text(table, option, paths, *std::get<std::string*>(option.member));
    }
  }
}

// The options that the file at `path` gives, with the profile named `chosen` applied.
Options read_config_file(const std::string& path, const std::string& chosen) {
  const toml::table document = parse_toml(path);
  Strings keys = option_keys_and({"format", "profile"});
  for (const TableArray& array : table_arrays()) keys.push_back(array.name);
  const TableReader top(document, keys);
  check_format(top);

  Options options;
  const std::string folder = parent_of(path);
  read_option_keys(top, folder, options);
  read_table_arrays(top, folder, options.config);
  for (const auto& [name, table] : top.named_tables("profile", option_keys_and({"run"}))) {
    const Strings& flags = options.config.profiles[name] = table.command("run");
    if (contains(flags, "--") || contains(flags, "--profile")) {
      throw table.error("run", "cannot hold -- or --profile",
                        "give a program its arguments in a [[suite]]");
    }
    Options only_checked;
    read_option_keys(table, folder, name == chosen ? options : only_checked);
  }
  return options;
}

// --tests replaces the file's tests, so whatever would build or name those tests is dropped too.
void drop_declared_tests(Options& file) {
  Config& config = file.config;
  std::erase_if(config.suites, [](const auto& suite) { return !suite.sources.empty(); });
  for (const auto& suite : config.suites) config.named_paths.erase(suite.program);
  for (const auto& path : file.tests) config.named_paths.erase(path);
  config.stages.clear();
  config.kernels.clear();
}

// Completes `value`, which came from a flag, from the same member of the file's options.
template <typename T>
void complete(T& value, const T& from_file, const OptionSpec& option) {
  if constexpr (std::is_same_v<T, Strings>) {
    // The flag's variables come last, because the last assignment to a name wins.
    if (option.kind == ValueKind::variables)
      value.insert(value.begin(), from_file.begin(), from_file.end());
  }
  if (value == T{}) value = from_file;
  if (value != T{} || option.default_value.empty()) return;
  if constexpr (std::is_same_v<T, int>) value = std::stoi(option.default_value);
  if constexpr (std::is_same_v<T, std::string>) value = option.default_value;
}

}  // namespace

toml::table parse_toml(const std::string& path) {
  if (Fd::open(path).size() > largest_file) {
    throw Error(sformat("{} is larger than {}", path, human_size(largest_file)), "use globs in it");
  }
  const std::string text = read_file(path);
  if (text.find('\0') != std::string::npos) {
    throw Error(path + " is not plain text", "if it is in UTF-16, save it as UTF-8");
  }
  try {
    return toml::parse(join(lines_of(text), "\n"), path);
  } catch (const toml::parse_error& error) {
    throw Error(sformat("{}: {}", place_of(error.source()), error.description()),
                "the file must be TOML, which puts text in straight quotes");
  }
}

Options load_options(Options flags) {
  if (flags.config_path.empty() && is_file(config_name)) flags.config_path = config_name;
  Options file =
      flags.config_path.empty() ? Options{} : read_config_file(flags.config_path, flags.profile);
  if (!flags.profile.empty() && !file.config.profiles.contains(flags.profile)) {
    NearestMatch nearest(flags.profile);
    for (const auto& profile : file.config.profiles) nearest.offer(profile.first);
    throw usage_error(sformat("there is no profile {}", shell_quote(flags.profile)),
                      nearest.hint("declare it as [profile.NAME] in kpack.toml"));
  }
  if (!flags.tests.empty()) drop_declared_tests(file);
  for (const SuiteSettings& suite : file.config.suites) {
    if (!suite.program.empty() && !contains(file.tests, suite.program))
      file.tests.push_back(suite.program);
  }

  const std::vector<OptionSpec> of_flags = option_table(flags);
  const std::vector<OptionSpec> of_file = option_table(file);
  for (std::size_t row = 0; row < of_flags.size(); ++row) {
    if (of_flags[row].key.empty() && of_flags[row].default_value.empty()) continue;
    const auto complete_member = [&](auto* member) {
      complete(*member, *std::get<decltype(member)>(of_file[row].member), of_flags[row]);
    };
    std::visit(complete_member, of_flags[row].member);
  }
  flags.architectures = parse_architectures(flags.architectures);
  flags.config = std::move(file.config);
  return flags;
}

void check_paths(const Options& options) {
  if (!options.config.stages.empty()) return;
  for (const auto& [path, place] : options.config.named_paths) {
    if (!status_of(path)) {
      throw Error(sformat("{}: {} is not there", place, path),
                  "a path is relative to the folder of this file");
    }
  }
}

std::map<std::string, std::string> variables_of(const Options& options) {
  std::map<std::string, std::string> environment;
  for (const auto& assignment : options.environment) {
    const auto equals = assignment.find('=');
    const std::string name = assignment.substr(0, equals);
    if (equals == std::string::npos || name.empty() || words(name) != Strings{name}) {
      throw usage_error(sformat("--env {} is not an assignment", shell_quote(assignment)),
                        "write it as --env NAME=VALUE");
    }
    environment[name] = assignment.substr(equals + 1);
  }
  return environment;
}

std::pair<std::string, std::string> split_host_library(std::string_view value) {
  const auto at = std::min(value.find(">="), value.size());
  return {std::string(trim(value.substr(0, at))),
          std::string(trim(value.substr(std::min(at + 2, value.size()))))};
}

Strings host_library_globs(const Options& options) {
  Strings globs;
  for (const auto& value : options.host_libraries) globs.push_back(split_host_library(value).first);
  for (const Accelerator& kind : options.config.accelerators)
    globs.insert(globs.end(), kind.host_libraries.begin(), kind.host_libraries.end());
  return globs;
}

}  // namespace kpack
