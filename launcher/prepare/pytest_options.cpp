#include "prepare/pytest_options.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "frameworks/framework.hpp"

namespace kpack {
namespace {

bool leads_to_a_test_file(const std::string& id, const Manifest& manifest) {
  const std::string path = normal_path(id.substr(0, id.find("::")));
  return std::ranges::any_of(manifest.suites, [&](const Suite& suite) {
    return std::ranges::any_of(suite.setup.test_files,
                               [&](const auto& file) { return is_within(file, path); });
  });
}

bool leads_to_a_suite(const std::string& id, const Manifest& manifest) {
  const std::string path = normal_path(id.substr(0, id.find("::")));
  return std::ranges::any_of(manifest.suites,
                             [&](const Suite& suite) { return is_within(suite.id, path); });
}

// The suite's own labels hold for each of its cases, and pytest does not know them.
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

}  // namespace

bool is_pytest(const Suite& suite) {
  return suite.framework == pytest_framework().name;
}

std::string usual_id(const std::string& typed, const Manifest& manifest) {
  if (leads_to_a_test_file(typed, manifest) || leads_to_a_suite(typed, manifest)) return typed;
  const std::string id = typed.starts_with("./") ? typed.substr(2) : typed;
  const std::string& top = manifest.python.root_name;
  if (!top.empty() && id.starts_with(top + "/")) return id.substr(top.size() + 1);
  for (const Suite& suite : manifest.suites) {
    if (!is_pytest(suite) || suite.id == suite.framework) continue;
    std::string below = join_path(suite.id, id);
    const bool may_be_a_file =
        contains(name_of(id.substr(0, id.find("::"))), ".") && !is_within(id, suite.id);
    if (leads_to_a_test_file(below, manifest) || (may_be_a_file && manifest.suites.size() == 1))
      return below;
  }
  return typed;
}

bool names_everything(const std::string& typed, const Manifest& manifest) {
  const std::string& top = manifest.python.root_name;
  const std::string path = normal_path(typed);
  return !top.empty() && !typed.empty() && (path == top || path.empty() || path == ".") &&
         !leads_to_a_suite(top, manifest) && !leads_to_a_test_file(top, manifest);
}

void refuse_if_no_run(const std::string& flag) {
  if (!matches_any({"--fixtures*", "--funcargs", "--markers", "--setup-plan", "--setup-only",
                    "--cache-show*", "--version", "-V"},
                   flag))
    return;
  throw usage_error(sformat("pytest would run no test with {}", flag),
                    sformat("for a packed Python, use --exec python -m pytest {}", flag));
}

bool names_tests(const std::string& word, const Manifest& manifest) {
  return !word.empty() && (names_everything(word, manifest) || leads_to_a_suite(word, manifest) ||
                           leads_to_a_test_file(usual_id(word, manifest), manifest));
}

// A conftest.py may look at -k and -m, and they replace those of addopts.
Strings arguments_for_pytest(const Suite& suite, const Manifest& manifest,
                             const LauncherOptions& options, const std::string& root) {
  Strings words(static_cast<std::size_t>(std::max(options.console.verbosity, 0)), "-v");
  if (options.console.show_output) words.emplace_back("-s");
  const SelectionOptions& selection = options.selection;
  if (!selection.keywords.empty()) words.insert(words.end(), {"-k", selection.keywords});
  if (!selection.labels.empty())
    words.insert(words.end(), {"-m", with_labels_true(selection.labels, suite)});
  constexpr std::string_view ignore = "--ignore=";
  for (const auto& word : options.policy.for_pytest) {
    words.push_back(word.starts_with(ignore)
                        ? std::string(ignore) +
                              join_path(root, usual_id(word.substr(ignore.size()), manifest))
                        : word);
  }
  return words;
}

Strings paths_to_collect(const Suite& suite, const LauncherOptions& options) {
  Strings paths;
  for (const auto& id : options.selection.ids)
    paths.push_back(normal_path(id.substr(0, id.find("::"))));
  return contains(paths, suite.id) ? Strings{} : paths;
}

}  // namespace kpack
