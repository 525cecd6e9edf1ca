#include "options/load.hpp"

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "options/tables.hpp"

namespace kpack {
namespace {

// Those that a profile may have too.
Strings plain_keys() {
  return words(
      "name version build_id output tests kernels data libraries host_libraries exclude env arch "
      "flavor level sysroot wheel "
      "trace check backend build build_dir configuration no_ctest python python_packages "
      "requirements host_modules");
}

Strings with(Strings keys, const Strings& more) {
  keys.insert(keys.end(), more.begin(), more.end());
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

// As --host-lib has them: GLOB, or GLOB>=VERSION.
Strings read_host_libraries(const TableReader& table) {
  if (!table.is_table("host_libraries")) return table.texts("host_libraries");
  Strings patterns;
  for (const auto& [name, oldest] : table.pairs("host_libraries"))
    patterns.push_back(oldest.empty() ? name : sformat("{}>={}", name, oldest));
  return patterns;
}

void read_plain_keys(const TableReader& table, PathReader& paths, Options& options) {
  for (const auto& [key, into] : {std::pair{"name", &options.name},
                                  {"version", &options.version},
                                  {"build_id", &options.build_id},
                                  {"configuration", &options.configuration}}) {
    *into = table.text(key).value_or(*into);
  }
  for (const auto& [key, into] : {std::pair{"trace", &options.trace},
                                  {"check", &options.check},
                                  {"wheel", &options.wheel},
                                  {"build", &options.build},
                                  {"no_ctest", &options.no_ctest}}) {
    *into = table.flag(key).value_or(*into);
  }
  if (const auto output = table.text("output")) options.output = paths.locate(*output);
  if (const auto folder = table.text("sysroot")) options.sysroot = paths.locate(*folder);
  if (const auto folder = table.text("build_dir"))
    options.stage.build_folder = paths.locate(*folder);
  if (table.has("tests")) options.tests = paths.read(table, "tests");
  if (table.has("kernels")) options.kernels = paths.read(table, "kernels");
  if (table.has("data")) options.data = paths.read(table, "data");
  if (table.has("libraries")) options.libraries = paths.read(table, "libraries");
  if (table.has("host_libraries")) options.host_libraries = read_host_libraries(table);
  if (const auto python = table.text("python")) {
    options.python = contains(*python, "/") || is_folder(paths.locate(*python))
                         ? paths.locate(*python)
                         : *python;
  }
  if (table.has("python_packages")) options.python_packages = table.texts("python_packages");
  if (table.has("requirements")) options.requirements = paths.read(table, "requirements");
  if (table.has("host_modules")) options.host_modules = table.texts("host_modules");
  if (table.has("exclude")) options.excludes = table.texts("exclude");
  if (table.has("arch")) options.architectures = read_architectures(table, "arch");
  options.environment = with(options.environment, table.assignments("env"));
  options.flavour = table.choice("flavor", {"full", "lean"}).value_or(options.flavour);
  options.backend = table.choice("backend", backends()).value_or(options.backend);
  const auto levels = table.numbers("level", 1, highest_level);
  if (levels.size() > 1) throw table.error("level", "must be one number", "choose one");
  if (!levels.empty()) options.level = levels.front();
}

void read_profiles(const TableReader& top, PathReader& paths, const std::string& chosen,
                   Options& options) {
  for (const auto& [name, table] : top.named_tables("profile", with(plain_keys(), {"run"}))) {
    const Strings& flags = options.config.profiles[name] = table.command("run");
    if (contains(flags, "--") || contains(flags, "--profile")) {
      throw table.error("run", "cannot hold -- or --profile",
                        "give a program its arguments in a [[suite]]");
    }
    Options unused;
    std::map<std::string, std::string> unused_paths;
    PathReader only_checked(paths.folder(), unused_paths);
    read_plain_keys(table, name == chosen ? paths : only_checked,
                    name == chosen ? options : unused);
  }
}

Options read_file_of(const Options& flags) {
  Options options;
  const toml::table document = parse_toml(flags.config_path);
  const TableReader top(document, with(plain_keys(), {"format", "suite", "kernel", "stage",
                                                      "accelerator", "profile"}));
  check_format(top);
  PathReader paths(parent_of(flags.config_path), options.config.named_paths);
  read_plain_keys(top, paths, options);
  read_tables(top, paths, options.config);
  read_profiles(top, paths, flags.profile, options);
  return options;
}

template <typename T>
void fill(T& flag, T from_file) {
  if (flag == T{}) flag = std::move(from_file);
}

}  // namespace

Options load_options(Options flags) {
  if (flags.config_path.empty() && is_file(config_name)) flags.config_path = config_name;
  Options file = flags.config_path.empty() ? Options{} : read_file_of(flags);
  if (!flags.profile.empty() && !file.config.profiles.contains(flags.profile)) {
    NearestMatch nearest(flags.profile);
    for (const auto& profile : file.config.profiles) nearest.offer(profile.first);
    throw usage_error(sformat("there is no profile {}", shell_quote(flags.profile)),
                      nearest.hint("declare it as [profile.NAME] in kpack.toml"));
  }
  // With --tests, the file's tests are not wanted, nor is what builds them.
  const bool has_own_tests = !flags.tests.empty();
  if (has_own_tests) {
    std::erase_if(file.config.suites, [](const auto& suite) { return !suite.sources.empty(); });
    for (const auto& suite : file.config.suites) file.config.named_paths.erase(suite.program);
    for (const auto& path : file.tests) file.config.named_paths.erase(path);
    file.config.stages.clear();
    file.config.kernels.clear();
  }
  for (const auto member :
       {&Options::tests, &Options::kernels, &Options::data, &Options::libraries,
        &Options::host_libraries, &Options::excludes, &Options::architectures,
        &Options::python_packages, &Options::requirements, &Options::host_modules}) {
    fill(flags.*member, std::move(file.*member));
  }
  for (const auto member :
       {&Options::output, &Options::flavour, &Options::name, &Options::version, &Options::build_id,
        &Options::backend, &Options::configuration, &Options::python, &Options::sysroot}) {
    fill(flags.*member, std::move(file.*member));
  }
  for (const auto member :
       {&Options::trace, &Options::check, &Options::wheel, &Options::build, &Options::no_ctest})
    fill(flags.*member, file.*member);
  fill(flags.level, file.level);
  fill(flags.level, default_level);
  fill(flags.output, std::string("gpu-tests"));
  fill(flags.stage.build_folder, file.stage.build_folder);
  flags.environment = with(file.environment, flags.environment);
  flags.config = std::move(file.config);
  for (const SuiteSettings& suite : flags.config.suites) {
    if (!has_own_tests && !suite.program.empty() && !contains(flags.tests, suite.program))
      flags.tests.push_back(suite.program);
  }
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

}  // namespace kpack
