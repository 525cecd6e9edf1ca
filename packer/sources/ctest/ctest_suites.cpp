#include "sources/ctest/ctest_suites.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"

namespace kpack {
namespace {

constexpr std::string_view filter_flag = "--gtest_filter=";

// gtest_discover_tests gives each case a command of its own, which the runner has no need of.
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

class SuiteMaker {
 public:
  SuiteMaker(const CtestTree& tree, const std::map<std::string, FileInfo>& facts,
             const FileSet& contents, Manifest& manifest)
      : facts_(facts), contents_(contents), manifest_(manifest) {
    for (const Suite& suite : manifest.suites) ids_.insert(suite.id);
    for (const CtestTest& test : tree.tests) {
      const Ordering& ordering = test.setup.ordering;
      // Only a clean-up awaits tests that it does not bring, and it can await their batch.
      prerequisites_.insert(ordering.brings.begin(), ordering.brings.end());
      if (ids_.insert(test.name).second) continue;
      throw Error(sformat("two of the trees in --tests have a test named {}", test.name),
                  "pack them into two bundles");
    }
  }

  void add(const CtestTest& test) {
    Suite suite{.id = test.name, .framework = "plain", .setup = test.setup, .declared_by = "CTest"};
    if (test.gpus > 0) suite.gpu.asked = static_cast<double>(test.gpus);
    const FileInfo* facts = locate_program(test, suite);
    const bool may_batch = facts != nullptr && facts->framework == &gtest_framework() &&
                           !prerequisites_.contains(test.name);
    Suite batch = suite;
    auto named = may_batch ? take_case(batch.setup) : std::nullopt;
    if (!named) return manifest_.suites.push_back(std::move(suite));
    named->id = test.name;
    Suite& joined = batch_like(std::move(batch), named->name);
    joined.setup.cases.push_back(std::move(*named));
    batch_of_[test.name] = joined.id;
  }

  void finish() {
    for (Suite& suite : manifest_.suites) {
      std::set<std::string> after;
      for (const auto& id : suite.setup.ordering.after)
        after.insert(batch_of_.contains(id) ? batch_of_[id] : id);
      suite.setup.ordering.after = {after.begin(), after.end()};
    }
  }

 private:
  const FileInfo* locate_program(const CtestTest& test, Suite& suite) const {
    if (test.program.empty()) return nullptr;  // It is disabled.
    const std::string entry = manifest_.paths.entry_for(test.program);
    if (entry.empty()) {
      const std::string name = name_of(test.program);
      suite.interpreter = {name.starts_with("python3") ? "python3" : name};
      suite.setup.labels.push_back(suite.interpreter.front());
      return nullptr;
    }
    if (is_within(entry, layout::python)) {
      suite.path = entry;
      suite.setup.labels.emplace_back("python3");
      return nullptr;
    }
    const Item* file = contents_.follow(entry);
    const auto facts = file != nullptr ? facts_.find(file->entry.path) : facts_.end();
    if (facts == facts_.end() || !facts->second.can_run()) {
      if (test.setup.disabled) return nullptr;
      if (const Cpu* cpu = file != nullptr ? cpu_of_program(test.program) : nullptr) {
        throw Error(
            sformat("the tests are for more than one CPU: {} is for {}, and others are for {}",
                    test.name, cpu->name, manifest_.machine),
            "a bundle is for one CPU, so give --tests the folders of one kind");
      }
      throw Error(sformat("the test {} runs {}, which {}", test.name, shown_path(test.program),
                          file == nullptr ? "was left out" : "is no program that a bundle can run"),
                  facts != facts_.end() && !facts->second.obstacle.empty()
                      ? facts->second.obstacle
                      : "see --exclude, or build it again");
    }
    suite.path = entry;
    suite.interpreter = facts->second.interpreter;
    return &facts->second;
  }

  Suite& batch_like(Suite wanted, const std::string& name) {
    for (auto& [model, place, names] : batches_) {
      if (model.path == wanted.path && model.setup == wanted.setup && model.gpu == wanted.gpu &&
          names.insert(name).second) {
        return manifest_.suites[place];
      }
    }
    batches_.push_back({wanted, manifest_.suites.size(), {name}});
    wanted.framework = gtest_framework().name;
    wanted.id = name_of(wanted.path);
    for (int number = 2; !ids_.insert(wanted.id).second; ++number)
      wanted.id = sformat("{} ({})", name_of(wanted.path), number);
    return manifest_.suites.emplace_back(std::move(wanted));
  }

  struct Batch {
    Suite model;
    std::size_t place;
    std::set<std::string> names;
  };

  const std::map<std::string, FileInfo>& facts_;
  const FileSet& contents_;
  Manifest& manifest_;
  std::set<std::string> ids_;
  std::set<std::string> prerequisites_;
  std::vector<Batch> batches_;
  std::map<std::string, std::string> batch_of_;  // By test.
};

}  // namespace

void add_ctest_suites(const CtestTree& tree, const std::map<std::string, FileInfo>& facts,
                      const FileSet& contents, Manifest& manifest) {
  SuiteMaker maker(tree, facts, contents, manifest);
  for (const CtestTest& test : tree.tests) maker.add(test);
  maker.finish();
}

}  // namespace kpack
