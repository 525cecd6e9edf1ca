// Take `kpack bundle -k gemm`. A CTest test named fft is certainly outside that part, and is not
// packed. But a GoogleTest program named fft may have a case Fft.Gemm, and only the target can list
// its cases. Such a suite is packed with the expression, which the bundle then applies.
#include "pipeline/choose_part.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "run/selection.hpp"

namespace kpack {
namespace {

constexpr const char* gpu_label = "gpu";

// Ordered so that the lesser of two answers is that of their conjunction.
enum class Match { no, perhaps, yes };

// Evaluates `expression` for every value that its undecided words may take.
Match evaluate(const Expression& expression,
               const std::function<Match(const std::string&)>& match_of) {
  constexpr std::size_t most_undecided = 10;
  std::map<std::string, std::size_t> undecided;  // Each word, with the number of its bit.
  for (const auto& word : expression.words()) {
    if (match_of(word) == Match::perhaps) undecided.emplace(word, undecided.size());
  }
  if (undecided.size() > most_undecided) return Match::perhaps;
  std::set<bool> values;
  for (std::size_t bits = 0; bits < std::size_t{1} << undecided.size(); ++bits) {
    values.insert(expression.evaluate([&](const std::string& word) {
      const auto bit = undecided.find(word);
      return bit != undecided.end() ? ((bits >> bit->second) & 1U) != 0
                                    : match_of(word) == Match::yes;
    }));
  }
  if (values.size() > 1) return Match::perhaps;
  return *values.begin() ? Match::yes : Match::no;
}

class PartChooser {
 public:
  PartChooser(const Options& options, Sources& sources)
      : options_(options), sources_(sources), keywords_(options.keywords), labels_(options.labels) {
    targets_ = options.stage.targets;
    if (targets_.empty() && !options.config.stages.empty())
      targets_ = options.config.stages.back().targets;
  }

  // Whether the choice depends on what only later stages find out.
  [[nodiscard]] bool needs_survey() const {
    return has_expression() && (contains(labels_.words(), gpu_label) ||
                                std::ranges::any_of(sources_.tests, &TestSpec::is_candidate));
  }

  void learn(const std::vector<Suite>& suites) {
    for (const Suite& suite : suites) surveyed_[suite.id] = suite;
  }

  // Drops the tests that are outside the part, as far as is known by now.
  void narrow() {
    std::vector<TestSpec>& tests = sources_.tests;
    places_.clear();
    for (std::size_t place = 0; place < tests.size(); ++place)
      places_[tests[place].suite.id] = place;
    std::set<std::size_t> kept;
    for (std::size_t place = 0; place < tests.size(); ++place) {
      if (!is_chosen(tests[place])) continue;
      const std::set<std::size_t> needed = with_prerequisites(place);
      if (is_outside_targets(tests[place], needed)) {
        unbuilt_.push_back(tests[place].suite.id);
      } else {
        kept.insert(needed.begin(), needed.end());
      }
    }
    has_narrowed_ |= kept.size() < tests.size();
    std::size_t place = 0;
    for (TestSpec& test : std::exchange(tests, {})) {
      // A program of a plain folder stays, since the folder's other programs are judged by it.
      test.is_outside_part = !kept.contains(place++);
      if (!test.is_outside_part || test.is_candidate) tests.push_back(std::move(test));
    }
    refuse_unbuilt();
    if (has_narrowed_ && kept.empty()) throw nothing_left();
  }

  void finish(const Diagnostics& diagnostics) {
    if (!has_narrowed_) return;
    sources_.part = flags();
    if (!unbuilt_.empty()) {
      diagnostics.say(sformat("leaving out {}, as --target has not built what they need: {}",
                              count_of(unbuilt_.size(), "test"), some_of(unbuilt_)));
    }
  }

 private:
  [[nodiscard]] bool has_expression() const { return !keywords_.empty() || !labels_.empty(); }

  [[nodiscard]] std::string flags() const {
    Strings words;
    if (!keywords_.empty()) words.push_back("-k " + shell_quote(options_.keywords));
    if (!labels_.empty()) words.push_back("-m " + shell_quote(options_.labels));
    for (const auto& target : unbuilt_.empty() ? Strings{} : targets_)
      words.push_back("--target " + shell_quote(target));
    return join(words, " ");
  }

  // Returns whether the expressions may select any of `test`, and narrows its cases to those.
  bool is_chosen(TestSpec& test) {
    Suite& suite = test.suite;
    // Nothing is tested by the fixtures of tests that were not built.
    if (!targets_.empty() && suite.setup.ordering.is_fixture) return false;
    if (!has_expression() || test.hides_tests) return true;
    const auto surveyed = surveyed_.find(suite.id);
    const bool is_surveyed = surveyed != surveyed_.end();
    if (test.is_candidate && !is_surveyed) return surveyed_.empty();  // Or else it is a helper.
    const SuiteOutline outline = outline_of(is_surveyed ? surveyed->second : suite);
    // --trace may yet find that a test loads a GPU's library.
    Match gpu = Match::perhaps;
    if (is_surveyed && !options_.trace)
      gpu = surveyed->second.gpu.platforms.empty() ? Match::no : Match::yes;

    if (std::vector<NamedCase>& cases = suite.setup.cases; !cases.empty()) {
      has_narrowed_ |=
          0 < std::erase_if(cases, [&](const NamedCase& each) {
            return match(outline, Case{.labels = each.labels, .id = each.id}, gpu) == Match::no;
          });
      return !cases.empty();
    }
    if (!outline.framework->has_cases) return match(outline, Case{}, gpu) != Match::no;
    const Match found = match(outline, std::nullopt, gpu);
    suite.setup.part = {};
    if (found != Match::perhaps) return found == Match::yes;
    suite.setup.part = {std::string(trim(options_.keywords)), std::string(trim(options_.labels))};
    return has_narrowed_ = true;
  }

  // Matches one case or, if none is given, the unknown cases of the suite.
  [[nodiscard]] Match match(const SuiteOutline& suite, const std::optional<Case>& test,
                            Match gpu) const {
    const std::string id = lower_case(suite.id_of(test.value_or(Case{})));
    const Strings labels = suite.label_words(test.value_or(Case{}));
    const Match by_id = evaluate(keywords_, [&](const std::string& word) {
      if (contains(id, word) && !suite.selects_own_cases()) return Match::yes;
      return test ? Match::no : Match::perhaps;
    });
    // GoogleTest's cases have no labels of their own.
    const bool knows_labels = test || suite.framework == &gtest_framework();
    const Match by_labels = evaluate(labels_, [&](const std::string& word) {
      if (contains(labels, word)) return Match::yes;
      const Match of_suite = word == gpu_label && !suite.selects_own_cases() ? gpu : Match::no;
      return std::max(of_suite, knows_labels ? Match::no : Match::perhaps);
    });
    return std::min(by_id, by_labels);
  }

  [[nodiscard]] std::set<std::size_t> with_prerequisites(std::size_t place) const {
    std::set<std::size_t> found{place};
    for (std::vector left{place}; !left.empty();) {
      const Strings& ids = sources_.tests[left.back()].suite.setup.ordering.brings;
      left.pop_back();
      for (const auto& id : ids) {
        const auto other = places_.find(id);
        if (other != places_.end() && found.insert(other->second).second)
          left.push_back(other->second);
      }
    }
    return found;
  }

  // A script that only checks an unbuilt test's output goes with that test. But a program that the
  // build has made was asked for, so its unbuilt prerequisite is an error.
  [[nodiscard]] bool is_outside_targets(const TestSpec& test,
                                        const std::set<std::size_t>& needed) const {
    const auto is_unbuilt = [&](std::size_t place) {
      return !sources_.tests[place].unbuilt.empty();
    };
    if (targets_.empty() || std::ranges::none_of(needed, is_unbuilt)) return false;
    const auto has_made_it = [&](const Root& root) {
      return root.kind == Root::Kind::build_tree && cpu_of_program(test.program) != nullptr &&
             is_within(real_path(test.program), root.location);
    };
    return !test.unbuilt.empty() || std::ranges::none_of(sources_.roots, has_made_it);
  }

  void refuse_unbuilt() const {
    const TestSpec* first = nullptr;
    Strings others;
    for (const TestSpec& test : sources_.tests) {
      if (test.obstacle) throw Error(*test.obstacle);
      if (test.unbuilt.empty()) continue;
      if (first != nullptr) others.push_back(test.suite.id);
      if (first == nullptr) first = &test;
    }
    if (first == nullptr) return;
    const std::string& id = first->suite.id;
    throw Error(sformat("the program of the test {} is not there{}{}", id,
                        first->unbuilt == id ? "" : ": " + shown_path(first->unbuilt),
                        others.empty() ? "" : "\n  nor are those of " + some_of(others, 4)),
                sformat("{}; {}", first->how_to_build.empty() ? "add --build" : first->how_to_build,
                        targets_.empty() ? "or pack a part of the tests, with --target or -k"
                                         : "a test of --target needs it, so name its target too"));
  }

  [[nodiscard]] Error nothing_left() const {
    return Error(sformat("no test is left to pack with {}", flags()),
                 unbuilt_.empty() ? "see the tests' ids with --dry-run, and without -k and -m"
                                  : sformat("name the targets of some tests, such as that of {}",
                                            unbuilt_.front()));
  }

  const Options& options_;
  Sources& sources_;
  Expression keywords_;
  Expression labels_;
  Strings targets_;
  std::map<std::string, Suite> surveyed_;      // By id.
  std::map<std::string, std::size_t> places_;  // Of the tests, by id.
  Strings unbuilt_;                            // The ids of the tests that --target has left out.
  bool has_narrowed_ = false;
};

}  // namespace

Sources choose_part(const Options& options, Sources sources, const SurveySuites& survey,
                    const Diagnostics& diagnostics) {
  PartChooser chooser(options, sources);
  chooser.narrow();
  if (chooser.needs_survey()) {
    chooser.learn(survey(sources));
    chooser.narrow();
  }
  chooser.finish(diagnostics);
  return sources;
}

}  // namespace kpack
