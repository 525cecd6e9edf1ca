#include "frameworks/pytest_command_line.hpp"

#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "bundle/manifest.hpp"

namespace kpack {
namespace {

using nlohmann::json;

std::string file_of(const std::string& id) {
  return normal_path(id.substr(0, id.find("::")));
}

bool leads_to_test_file(const std::string& id, const Manifest& manifest) {
  const std::string path = file_of(id);
  return std::ranges::any_of(manifest.suites, [&](const Suite& suite) {
    return std::ranges::any_of(suite.setup.test_files,
                               [&](const auto& file) { return is_within(file, path); });
  });
}

bool leads_to_tests(const std::string& id, const Manifest& manifest) {
  const std::string path = file_of(id);
  const auto is_below = [&](const Suite& suite) { return is_within(suite.id, path); };
  return leads_to_test_file(id, manifest) || std::ranges::any_of(manifest.suites, is_below);
}

// A node id may be typed relative to its suite's folder, or to the parent of KPACK_ROOT. Returns
// such an id relative to KPACK_ROOT, and any other id unchanged.
std::string id_from_root(const std::string& typed, const Manifest& manifest) {
  if (leads_to_tests(typed, manifest)) return typed;
  const std::string id = typed.starts_with("./") ? typed.substr(2) : typed;
  const std::string& top = manifest.python.root_name;
  if (!top.empty() && id.starts_with(top + "/")) return id.substr(top.size() + 1);
  for (const Suite& suite : manifest.suites) {
    if (suite.framework != pytest_framework().name || suite.id == suite.framework) continue;
    std::string below = join_path(suite.id, id);
    const bool may_be_a_file =
        contains(name_of(id.substr(0, id.find("::"))), ".") && !is_within(id, suite.id);
    if (leads_to_test_file(below, manifest) || (may_be_a_file && manifest.suites.size() == 1))
      return below;
  }
  return typed;
}

// True for "." and, if that folder became KPACK_ROOT, for "tests/".
bool names_everything(const std::string& typed, const Manifest& manifest) {
  const std::string& top = manifest.python.root_name;
  const std::string path = normal_path(typed);
  return !top.empty() && !typed.empty() && (path == top || path.empty() || path == ".") &&
         !leads_to_tests(top, manifest);
}

void resolve_ids(Strings& selected, Strings& deselected, const Manifest& manifest) {
  if (std::ranges::any_of(selected, [&](const auto& id) { return names_everything(id, manifest); }))
    selected.clear();
  for (Strings* ids : {&selected, &deselected}) {
    for (auto& id : *ids) id = id_from_root(id, manifest);
  }
}

// A conftest.py may add flags, so which flags take a value is unknown. The next word is taken as
// the value unless it is a flag or names tests.
Strings read_flag(const std::string& flag, const std::optional<std::string>& next,
                  const Manifest& manifest) {
  if (matches_any({"--fixtures*", "--funcargs", "--markers", "--setup-plan", "--setup-only",
                   "--cache-show*", "--version", "-V"},
                  flag)) {
    throw usage_error(sformat("pytest would run no test with {}", flag),
                      sformat("use --exec pytest {}", flag));
  }
  const bool has_value = flag.starts_with("--") ? contains(flag, "=") : flag.size() > 2;
  if (has_value || !next || next->starts_with('-')) return {flag};
  const bool names_tests =
      !next->empty() && (names_everything(*next, manifest) || leads_to_tests(*next, manifest) ||
                         leads_to_test_file(id_from_root(*next, manifest), manifest));
  return names_tests && flag != "--ignore" ? Strings{flag} : Strings{flag, *next};
}

// The suite's own labels apply to each of its cases, but pytest does not know them. So each such
// label in `expression` is replaced by a term that is always true.
std::string with_labels_true(const std::string& expression, const Suite& suite) {
  std::string result;
  for (std::size_t at = 0; at < expression.size();) {
    const std::size_t end =
        std::max(at + 1, std::min(expression.find_first_of("() \t", at), expression.size()));
    const std::string word = expression.substr(at, end - at);
    result +=
        word == suite.framework || contains(suite.setup.labels, word) ? "(not kpack_false)" : word;
    at = end;
  }
  return result;
}

// Returns where `command` has the path that the packer gave pytest to collect, or else its end.
Strings::iterator find_suite_path(const Suite& suite, Command& command) {
  const Strings& own = suite.setup.arguments;
  const auto before =
      std::ranges::find_if(own, [](const auto& word) { return word.starts_with("--confcutdir="); });
  const bool has_path = own.end() - before >= 2 && before[1].starts_with("${KPACK_ROOT}");
  return command.arguments.end() - (has_path ? own.end() - (before + 1) : 0);
}

void forward_options(const ForwardedOptions& options, const Suite& suite, const Manifest& manifest,
                     const std::string& root, Command& command) {
  const auto place = find_suite_path(suite, command);
  const std::string suite_path = place != command.arguments.end() ? *place : "";
  if (options.plain_arguments && !suite_path.empty()) command.arguments.erase(place);
  if (options.verbosity > 0) add_arguments(command, {"-v"});
  if (options.show_output) add_arguments(command, {"-s"});
  // pytest must see -k and -m: they replace the values in addopts, and a conftest.py may read them.
  if (!options.keywords.empty()) add_arguments(command, {"-k", options.keywords});
  if (!options.labels.empty())
    add_arguments(command, {"-m", with_labels_true(options.labels, suite)});
  for (const auto& flag : options.emptied) add_arguments(command, {flag, ""});
  constexpr std::string_view ignore = "--ignore=";
  for (auto next = options.flags.begin(); next != options.flags.end();) {
    std::string word = *next++;
    if (word == "--ignore" && next != options.flags.end()) word += "=" + *next++;
    if (word.starts_with(ignore))
      word = "--ignore=" + join_path(root, id_from_root(word.substr(ignore.size()), manifest));
    add_arguments(command, {word});
  }
  // The plugin collects only the files that the ids name, or all files if this list is empty.
  // Importing the other files would take time, and might crash.
  Strings paths;
  for (const auto& id : options.ids) paths.push_back(file_of(id));
  json fields{{"paths", contains(paths, suite.id) ? Strings{} : paths},
              {"own_flags", options.own_flags},
              {"suite_path", suite_path},
              {"has_other_suites", manifest.suites.size() > 1},
              {"has_other_pytest_suites",
               std::ranges::count(manifest.suites, suite.framework, &Suite::framework) > 1},
              {"callers_folder", read_link("/proc/self/cwd").value_or("/")},
              {"terminal", options.terminal},
              {"shared_folder", options.shared_folder}};
  if (options.plain_arguments) add_arguments(command, *options.plain_arguments);
  command.environment.set("KPACK_PYTEST_OPTIONS",
                          fields.dump(-1, ' ', false, json::error_handler_t::replace));
}

// Adds what seem to be paths in the `value` of `flag`. Which options take a path is not known, and
// a mere word, as in "--backend cuda", must not let the tests reach the caller's cuda/.
void add_paths(const std::string& flag, const std::string& value, Strings& paths) {
  static const Strings not_for_the_caller = words("-k -m -p -W --ignore* --deselect --cov --dist");
  static const Strings for_paths =
      words("*dir* *path* *file* *folder* *out* *log* *temp* *data* *cache* *save* *load* *root*");
  if (matches_any(not_for_the_caller, flag)) return;
  // "--cov-report=html:out" names a kind of report, and then a path.
  Strings parts = split(value, "=:,");
  if (flag == "--cov-report" && parts.size() > 1 && !value.starts_with("term"))
    paths.push_back(value.substr(value.find(':') + 1));
  if (parts.size() > 1) parts.push_back(value);
  std::ranges::copy_if(parts, std::back_inserter(paths), [&](const auto& part) {
    return part.find_first_of("./") != std::string::npos ||
           (part == value && matches_any(for_paths, flag));
  });
}

Strings relative_paths(Strings flags, const Manifest& manifest, const Environment& environment) {
  const auto added = shell_words(environment.get("PYTEST_ADDOPTS").value_or(""));
  std::ranges::copy(added.value_or(Strings{}), std::back_inserter(flags));
  const std::size_t typed = flags.size();
  // The caller has not asked for the settings' reports, and may be in a read-only folder.
  if (access(".", W_OK) == 0)
    std::ranges::copy(manifest.python.added_flags, std::back_inserter(flags));
  Strings paths;
  std::string flag;
  for (std::size_t at = 0; at < flags.size(); ++at) {
    const std::string& word = flags[at];
    const bool is_flag = word.starts_with('-');
    if (is_flag) flag = word.substr(0, word.find('='));
    // pytest-cov and pytest-benchmark write to these paths unless they are given others.
    if (word.starts_with("--cov")) {
      paths.insert(paths.end(), {environment.get("COVERAGE_FILE").value_or(".coverage"), "htmlcov",
                                 "coverage.xml", "coverage.json", "coverage.lcov", "coverage.md"});
      std::ranges::copy(manifest.python.coverage_outputs, std::back_inserter(paths));
    }
    if (word.starts_with("--benchmark")) paths.emplace_back(".benchmarks");
    if (is_flag && !contains(word, "=")) continue;
    // An input that the settings name is the project's, so there only a report counts.
    if (at < typed || matches_any({"*report*", "*xml*", "*html*", "*json*", "--log-file"}, flag))
      add_paths(flag, is_flag ? word.substr(flag.size() + 1) : word, paths);
    flag.clear();
  }
  std::erase_if(paths, [](const auto& path) { return path.empty() || path.starts_with('/'); });
  return paths;
}

}  // namespace

const CommandLineHooks& pytest_command_line() {
  static const CommandLineHooks hooks{".py", read_flag, resolve_ids, forward_options,
                                      relative_paths};
  return hooks;
}

}  // namespace kpack
