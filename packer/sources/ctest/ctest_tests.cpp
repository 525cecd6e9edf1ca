// Adds the tests of a CTest tree to the sources, with the outside programs that they start.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "sources/ctest/ctest_import.hpp"
#include "sources/projects.hpp"

namespace kpack {
namespace {

constexpr std::string_view filter_flag = "--gtest_filter=";

// If gtest_discover_tests made the command in `setup`, takes its filter out and returns the case.
std::optional<NamedCase> take_case(SuiteSetup& setup) {
  Strings& arguments = setup.arguments;
  const Judging as_discovered{.exit_77_fails = true, .skip_expressions = {"\\[  SKIPPED \\]"}};
  if (arguments.size() < 2 || !arguments[0].starts_with(filter_flag) ||
      arguments[0].find_first_of("*?:", filter_flag.size()) != std::string::npos ||
      arguments[1] != "--gtest_also_run_disabled_tests" || setup.judging != as_discovered) {
    return std::nullopt;
  }
  NamedCase test{"", arguments[0].substr(filter_flag.size()), std::exchange(setup.labels, {}),
                 std::exchange(setup.disabled, false)};
  if (contains(test.name, "-")) return std::nullopt;
  arguments.erase(arguments.begin());
  std::erase_if(arguments,
                [](const std::string& word) { return word.starts_with("--gtest_output="); });
  return test;
}

class BatchMaker {
 public:
  BatchMaker(const CtestTree& tree, Sources& sources)
      : tests_(sources.tests), elf_files_(*sources.elf_files) {
    for (const TestSpec& test : tests_) ids_.insert(test.suite.id);
    for (const CtestTest& test : tree.tests) {
      // A prerequisite stays out of batches. A clean-up may also wait for other tests, but it can
      // wait
      // for their batch instead.
      prerequisites_.insert(test.setup.ordering.brings.begin(), test.setup.ordering.brings.end());
      if (ids_.insert(test.name).second) continue;
      throw Error(sformat("two of the trees in --tests have a test named {}", test.name),
                  "pack them into two bundles");
    }
  }

  void add(const CtestTest& test) {
    TestSpec spec{
        {.id = test.name, .framework = "plain", .setup = test.setup, .declared_by = "CTest"},
        test.program};
    spec.unbuilt = test.unbuilt;
    spec.how_to_build = test.how_to_build;
    // gtest_discover_tests and Catch2's like declare such a test until the program can list its
    // own.
    spec.hides_tests = !test.unbuilt.empty() && contains(test.name, "_NOT_BUILT");
    if (test.gpus > 0) {
      // Only ctest's resource file says how many slots a GPU has. RAPIDS's files give each 100.
      constexpr std::size_t slots_of_a_gpu = 100;
      spec.suite.gpu.asked = static_cast<double>(test.gpus);
      spec.suite.gpu.fewest = std::clamp<std::size_t>(
          (test.gpu_slots + slots_of_a_gpu - 1) / slots_of_a_gpu, 1, test.gpus);
    }
    TestSpec batch = spec;
    auto named = prerequisites_.contains(test.name) ? std::nullopt : take_case(batch.suite.setup);
    if (!named || !is_googletest(test.program)) return tests_.push_back(std::move(spec));

    named->id = test.name;
    Suite& joined = batch_like(std::move(batch), named->name);
    joined.setup.cases.push_back(std::move(*named));
    batch_of_[test.name] = joined.id;
  }

  // A test that awaited a case now awaits the case's batch.
  void finish() {
    for (TestSpec& test : tests_) {
      Strings& awaited = test.suite.setup.ordering.after;
      std::set<std::string> after;
      for (const auto& id : awaited) after.insert(batch_of_.contains(id) ? batch_of_[id] : id);
      awaited = {after.begin(), after.end()};
    }
  }

 private:
  // A program whose main() is in a library has no marks, but CMake found its cases as GoogleTest's.
  bool is_googletest(const std::string& program) {
    const auto [known, is_new] = is_googletest_.try_emplace(program);
    if (is_new && is_file(program)) {
      const FileInfo info = examine_file(real_path(program), false, elf_files_);
      known->second =
          info.framework == &gtest_framework() || (info.elf != nullptr && info.elf->imports_main);
    }
    return known->second;
  }

  Suite& batch_like(TestSpec wanted, const std::string& name) {
    Suite& suite = wanted.suite;
    for (auto& [model, place, names] : batches_) {
      if (model.program == wanted.program && model.suite.setup == suite.setup &&
          model.suite.gpu == suite.gpu && names.insert(name).second)
        return tests_[place].suite;
    }
    batches_.push_back({wanted, tests_.size(), {name}});
    suite.framework = gtest_framework().name;
    suite.id = name_of(wanted.program);
    for (int number = 2; !ids_.insert(suite.id).second; ++number)
      suite.id = sformat("{} ({})", name_of(wanted.program), number);
    return tests_.emplace_back(std::move(wanted)).suite;
  }

  struct Batch {
    TestSpec model;
    std::size_t place;
    std::set<std::string> names;
  };

  std::vector<TestSpec>& tests_;
  const ElfFiles& elf_files_;
  std::map<std::string, bool> is_googletest_;
  std::set<std::string> ids_;
  std::set<std::string> prerequisites_;
  std::vector<Batch> batches_;
  std::map<std::string, std::string> batch_of_;  // By test.
};

}  // namespace

void add_ctest_tests(const CtestTree& tree, Sources& sources) {
  BatchMaker maker(tree, sources);
  for (const CtestTest& test : tree.tests) maker.add(test);
  maker.finish();
}

void add_ctest_tools(const CtestTree& tree, Sources& sources, const Logger& warn) {
  std::vector<TestSpec> tests;
  for (const CtestTest& test : tree.tests) {
    if (test.unbuilt.empty())
      tests.push_back({{.id = test.name, .setup = test.setup}, test.program});
  }
  add_outside_tools(tests, tree.spellings, sources, warn,
                    tree.cmake ? tree.cmake->value("CMAKE_COMMAND") : "");
}

}  // namespace kpack
