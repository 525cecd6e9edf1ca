#include "sources/suite_settings.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"

namespace kpack {
namespace {

bool applies_to(const SuiteSettings& setting, const Suite& suite, const Sources& sources) {
  if (!setting.sources.empty())
    return suite.id == setting.match || suite.id.ends_with("/tests/" + setting.match);
  if (setting.program.empty())
    return matches_glob(setting.match, suite.id) || is_within(suite.id, normal_path(setting.match));
  const auto folder = try_real_path(parent_of(absolute_path(setting.program)));
  return folder && is_within(*folder, sources.top) &&
         suite.path == sources.entry_of(join_path(*folder, name_of(setting.program)));
}

template <typename T>
void append(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

void apply_setting(const SuiteSettings& setting, TestSpec& test) {
  SuiteSetup& setup = test.suite.setup;
  test.settings.push_back(setting.place);
  if (setting.gpus) test.suite.gpu.asked = setting.gpus;
  if (!setting.platform.empty()) test.platform = setting.platform;
  if (setting.timeout) setup.timeout = *setting.timeout;
  if (!setting.wrapper.empty()) setup.wrapper = setting.wrapper;
  append(setup.arguments, setting.arguments);
  append(setup.environment, setting.environment);
  append(setup.labels, setting.labels);
  append(setup.judging.skip_codes, setting.skip_codes);
}

void add_with_sets(const SuiteSettings& setting, const TestSpec& test,
                   std::vector<TestSpec>& tests) {
  if (!test.suite.declared_by.empty()) {
    throw Error(sformat("{}: argument_sets cannot be given to {}, which is {}'s", setting.place,
                        test.suite.id, test.suite.declared_by),
                "declare more tests in the project itself");
  }
  for (const auto& [name, arguments] : setting.argument_sets) {
    Suite& copy = tests.emplace_back(test).suite;
    copy.id = join_path(test.suite.id, name);
    append(copy.setup.arguments, arguments);
  }
}

}  // namespace

std::vector<TestSpec> with_settings(std::vector<TestSpec> tests,
                                    const std::vector<SuiteSettings>& settings,
                                    const Sources& sources) {
  for (const SuiteSettings& setting : settings) {
    for (TestSpec& test : std::exchange(tests, {})) {
      const bool applies = applies_to(setting, test.suite, sources);
      if (applies) apply_setting(setting, test);
      if (applies && !setting.argument_sets.empty()) {
        add_with_sets(setting, test, tests);
      } else {
        tests.push_back(std::move(test));
      }
    }
  }
  return tests;
}

}  // namespace kpack
