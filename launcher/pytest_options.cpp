#include "pytest_options.hpp"

#include <algorithm>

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
        word == suite.framework || holds(suite.setup.labels, word) ? "(not kpack_false)" : word;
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
  for (const Suite& suite : manifest.suites) {
    std::string below = join_path(suite.id, typed.starts_with("./") ? typed.substr(2) : typed);
    if (is_pytest(suite) && leads_to_a_test_file(below, manifest)) return below;
  }
  const auto file_end = typed.find(".py");
  for (auto at = typed.find('/'); at < file_end && file_end != std::string::npos;
       at = typed.find('/', at + 1)) {
    if (leads_to_a_test_file(typed.substr(at + 1), manifest)) return typed.substr(at + 1);
  }
  return typed;
}

bool names_tests(const std::string& word, const Manifest& manifest) {
  return !word.empty() && (leads_to_a_suite(word, manifest) ||
                           leads_to_a_test_file(usual_id(word, manifest), manifest));
}

// A conftest.py may look at -k and -m, and they replace those of addopts.
Strings arguments_for_pytest(const Suite& suite, const LauncherOptions& options) {
  Strings words(static_cast<std::size_t>(std::max(options.console.verbosity, 0)), "-v");
  if (options.console.show_output) words.emplace_back("-s");
  const SelectionOptions& selection = options.selection;
  if (!selection.keywords.empty()) words.insert(words.end(), {"-k", selection.keywords});
  if (!selection.labels.empty())
    words.insert(words.end(), {"-m", with_labels_true(selection.labels, suite)});
  words.insert(words.end(), options.policy.for_pytest.begin(), options.policy.for_pytest.end());
  return words;
}

}  // namespace kpack
