#include "run/selection.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/format.hpp"
#include "base/lists.hpp"
#include "bundle/manifest.hpp"
#include "run/events.hpp"

namespace kpack {
namespace {

constexpr std::size_t most_warnings = 5;

Strings ids_of(const std::vector<SkipEntry>& entries) {
  Strings ids;
  ids.reserve(entries.size());
  for (const SkipEntry& entry : entries) ids.push_back(entry.id);
  return ids;
}

// A case that has an id of its own is found by that id, and also as "suite::name".
std::optional<std::size_t> find_in(IdSet& set, const SuiteOutline& suite, const Case& test,
                                   const IdSet::Accept& accept = {}) {
  if (set.empty()) return std::nullopt;
  const auto by_name = set.find(test_id(suite.id, test.name), accept);
  if (test.id.empty()) return by_name;
  const auto by_id =
      suite.selects_own_cases() ? set.find(test.id, accept) : set.find_case(test.id, accept);
  return by_id ? by_id : by_name;
}

bool matches_id(const Expression& keywords, const std::string& id) {
  const std::string lower = lower_case(id);
  return keywords.evaluate([&](const std::string& word) { return contains(lower, word); });
}

bool matches_labels(const Expression& expression, const Strings& labels) {
  return expression.evaluate([&](const std::string& word) { return contains(labels, word); });
}

// A framework that selects its own cases gets the part's expressions with the user's.
bool is_in_part(const SuiteOutline& suite, const Case& test) {
  const CaseChoice& part = suite.setup().part;
  return part.empty() || suite.selects_own_cases() ||
         (matches_id(Expression(part.keywords), suite.id_of(test)) &&
          matches_labels(Expression(part.labels), suite.label_words(test)));
}

}  // namespace

SuiteOutline outline_of(const Suite& suite) {
  SuiteOutline outline{.id = suite.id,
                       .framework = &framework_named(suite.framework),
                       .labels = suite.setup.labels,
                       .reason_to_skip = suite.setup.disabled ? "disabled" : "",
                       .own_setup = &suite.setup};
  if (outline.framework->is_benchmark) outline.labels.emplace_back(benchmark_label);
  return outline;
}

const SuiteSetup& SuiteOutline::setup() const {
  static const SuiteSetup usual;
  return own_setup != nullptr ? *own_setup : usual;
}

std::optional<std::vector<Case>> SuiteOutline::known_cases() const {
  if (!framework->has_cases) return std::vector<Case>(1);
  if (setup().cases.empty()) return std::nullopt;
  std::vector<Case> cases;
  for (const NamedCase& test : setup().cases) {
    cases.push_back(
        {.name = test.name, .labels = test.labels, .disabled = test.disabled, .id = test.id});
  }
  return cases;
}

TestFiles SuiteOutline::test_files() const {
  return selects_own_cases() ? TestFiles{setup().test_files, framework->hooks->test_file_suffix}
                             : TestFiles{};
}

// A framework that collects its own cases has `-n` in place too, and divides them likewise.
Grouping SuiteOutline::grouping(const RunPolicy& policy) const {
  if (policy.isolate || (!setup().cases.empty() && !policy.batch)) return Grouping::apart;
  return policy.batch || selects_own_cases() ? Grouping::free : Grouping::together;
}

Strings SuiteOutline::label_words(const Case& test) const {
  Strings all = test.labels;
  all.emplace_back(framework->name);
  all.insert(all.end(), labels.begin(), labels.end());
  for (auto& label : all) label = replace_all(replace_all(lower_case(label), " ", "_"), "!", "");
  return all;
}

bool SuiteOutline::is_benchmark(const Case& test) const {
  return contains(label_words(test), benchmark_label);
}

std::string SuiteOutline::id_of(const Case& test) const {
  return test.id.empty() ? test_id(id, test.name) : test.id;
}

std::string gtest_name(const SuiteOutline& suite, std::string_view name) {
  if (suite.framework == &gtest_framework()) return std::string(name);
  return sformat("{}.{}", replace_all(replace_all(suite.id, ".", "_"), "-", "_"),
                 name.empty() ? "main" : name);
}

Selection::Selection(SelectionOptions options)
    : options_(std::move(options)),
      ids_(options_.ids),
      deselected_(options_.deselected),
      skipped_(ids_of(options_.skips), IdSet::Wildcards::on),
      last_failed_(options_.last_failed),
      keywords_(options_.keywords),
      labels_(options_.labels),
      dealer_(options_.shard) {
  const std::string_view filter = options_.gtest_filter;
  const auto minus = filter.find('-');
  if (minus != 0 && !filter.empty()) gtest_wanted_ = split(filter.substr(0, minus), ":");
  if (minus != std::string_view::npos) gtest_unwanted_ = split(filter.substr(minus + 1), ":");
}

void Selection::learn_ids(const std::vector<SuiteOutline>& suites) {
  for (const SuiteOutline& suite : suites) {
    if (const auto cases = suite.known_cases()) learn_ids(suite, *cases);
  }
}

void Selection::learn_ids(const SuiteOutline& suite, const std::vector<Case>& cases) {
  for (IdSet* set : {&ids_, &deselected_, &skipped_, &last_failed_}) {
    if (set->empty()) continue;
    for (const Case& test : cases) {
      set->learn_id(test_id(suite.id, test.name));
      if (!test.id.empty() && (!suite.selects_own_cases() || contains(test.id, "::")))
        set->learn_id(test.id);
    }
  }
}

// A report does not have the labels of a listed case, so -m is not applied to such a case. At worst
// that makes the shards less even.
void Selection::plan_shards(const std::vector<SuiteOutline>& suites) {
  if (options_.shard.count == 1) return;
  dealer_.learn(suites);
  if (!options_.times) return;
  // These are copies, since a test of the report must not count as one that an id has named.
  SelectionOptions plain = options_;
  plain.times.reset();
  Selection for_known(plain);
  plain.labels.clear();
  Selection for_listed(plain);
  const auto is_wanted = [&](const SuiteOutline& suite, const Case& test) {
    const bool is_listed = suite.framework->has_cases && suite.setup().cases.empty();
    return (is_listed ? for_listed : for_known).is_wanted(suite, test);
  };
  for_known.learn_ids(suites);
  has_useless_times_ = !dealer_.balance(suites, *options_.times, is_wanted);
}

Selection::Share Selection::share_of(const SuiteOutline& suite) {
  const auto reaches = [&](const IdSet& set) {
    return set.reaches_into(suite.id, suite.test_files());
  };
  const auto may_name = [&](IdSet& set) {
    return set.empty() || set.find(suite.id) || reaches(set) || !suite.setup().cases.empty();
  };
  // This host's history must not change how the other tests are divided among shards.
  const bool sharded = options_.shard.count > 1;
  if (!may_name(ids_) || deselected_.find(suite.id) || (!may_name(last_failed_) && !sharded)) {
    return Share::none;
  }
  const bool narrowed = !suite.framework->has_cases || !suite.setup().cases.empty() || sharded ||
                        !suite.setup().part.empty() || !keywords_.empty() || !labels_.empty() ||
                        !options_.gtest_filter.empty() || reaches(ids_) || reaches(deselected_) ||
                        reaches(skipped_) ||
                        (!last_failed_.empty() && !last_failed_.find(suite.id));
  return narrowed ? Share::some : Share::all;
}

bool Selection::has_stray_id(const std::vector<SuiteOutline>& suites) const {
  IdSet ids = ids_;
  for (const SuiteOutline& suite : suites) {
    ids.assume_used(suite.id, suite.test_files());
    for (const NamedCase& test : suite.setup().cases) ids.find_case(test.id);
  }
  return !ids.unused().empty();
}

std::optional<std::string> Selection::reason_to_skip(const SuiteOutline& suite, const Case& test) {
  if (!suite.reason_to_skip.empty()) return suite.reason_to_skip;
  const auto place = find_in(skipped_, suite, test, [&](std::size_t entry) {
    return options_.skips[entry].applies_to(suite.architectures);
  });
  if (!place) return std::nullopt;
  return options_.skips[*place].reason;
}

std::vector<std::size_t> Selection::select(const SuiteOutline& suite,
                                           const std::vector<Case>& cases) {
  std::vector<std::size_t> places;
  std::size_t cases_dealt = 0;
  learn_ids(suite, cases);
  const bool is_first_copy = suites_dealt_.insert(suite.id).second;
  if (options_.shard.count > 1) shard_sizes_.resize(options_.shard.count);
  for (std::size_t place = 0; place < cases.size(); ++place) {
    const Case& test = cases[place];
    if (!is_in_part(suite, test)) {
      if (!ids_.empty()) outside_part_.insert(suite.id_of(test));
      // The caller wants such a case left out, and so it is.
      for (IdSet* set : {&deselected_, &skipped_}) find_in(*set, suite, test);
      continue;
    }
    if (!is_wanted(suite, test)) continue;
    const bool failed_last = last_failed_.empty() || find_in(last_failed_, suite, test);
    any_wanted_ |= failed_last;
    const std::size_t shard = dealer_.deal(suite, test, cases_dealt);
    if (failed_last && is_first_copy) {
      if (!shard_sizes_.empty()) ++shard_sizes_[shard];
      listing_ += digest_of(suite.id_of(test) + " " + std::to_string(shard)).low;
    }
    const bool ours = shard == options_.shard.index - 1;
    if (!test.disabled) ++cases_dealt;
    if (ours && failed_last) places.push_back(place);
  }
  return places;
}

Strings Selection::keywords_for(const SuiteOutline& suite) const {
  Strings words = Expression(suite.setup().part.keywords).words();
  append(words, keywords_.words());
  return words;
}

bool Selection::pass_over(const SuiteOutline& suite) {
  for (IdSet* set : {&deselected_, &skipped_}) set->assume_used(suite.id, suite.test_files());
  if (suite.framework->has_cases) ids_.assume_used(suite.id, suite.test_files());
  labels_of(suite, {});
  runs_unlisted_ |= last_failed_.find(suite.id).has_value();
  return digest_of(suite.id).low % options_.shard.count == options_.shard.index - 1;
}

Strings Selection::labels_of(const SuiteOutline& suite, const Case& test) {
  if (labels_.empty()) return {};
  Strings labels = suite.label_words(test);
  labels_seen_.insert(labels.begin(), labels.end());
  // The framework may know any word.
  if (suite.selects_own_cases())
    labels_seen_.insert(labels_.words().begin(), labels_.words().end());
  return labels;
}

bool Selection::is_wanted(const SuiteOutline& suite, const Case& test) {
  find_in(skipped_, suite, test);
  // A file that was skipped whole, or could not be loaded, stands for every case in it.
  const bool is_whole_file =
      suite.selects_own_cases() && (!test.load_error.empty() || !contains(test.id, "::"));
  const TestFiles file{{&test.id, 1}, suite.test_files().suffix};
  if (is_whole_file) ids_.assume_used(test.id, file);
  const bool named = find_in(ids_, suite, test) || ids_.empty() ||
                     (is_whole_file && ids_.reaches_into(test.id, file));
  const bool deselected = find_in(deselected_, suite, test).has_value();
  const Strings labels = labels_of(suite, test);
  if (!named || deselected || !passes_gtest_filter(suite, test)) return false;
  return suite.selects_own_cases() ||
         ((keywords_.empty() || matches_id(keywords_, suite.id_of(test))) &&
          matches_labels(labels_, labels));
}

bool Selection::passes_gtest_filter(const SuiteOutline& suite, const Case& test) const {
  if (options_.gtest_filter.empty()) return true;
  const std::string dotted = gtest_name(suite, test.name);
  const auto matches = [&](const Strings& patterns) {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) {
      return matches_wildcards(pattern, dotted) ||
             matches_wildcards(pattern, test.name.empty() ? suite.id : test.name);
    });
  };
  return (gtest_wanted_.empty() || matches(gtest_wanted_)) && !matches(gtest_unwanted_);
}

std::string SelectionOptions::digest() const {
  const auto sorted = [](Strings texts) {
    std::sort(texts.begin(), texts.end());
    return join(texts, "\n");
  };
  const char* sharding = shard.as_gtest ? "as gtest" : "";
  Strings parts{sorted(ids), sorted(deselected), keywords, labels, gtest_filter, sharding};
  parts.insert(parts.end(), emptied.begin(), emptied.end());
  // Shards that were balanced by different reports may overlap, and leave gaps.
  for (const auto& [id, suite, name, group, seconds] : times.value_or(std::vector<EarlierTime>{}))
    parts.push_back(sformat("{} {} {} {}", id, suite, group, seconds));
  return digest_of(join(parts, {"\0", 1})).hex().substr(0, 16);
}

Strings Selection::check(const std::function<void(NearestMatch&)>& offer_ids) const {
  const auto hint_for = [&](const std::string& id, std::string_view advice) {
    NearestMatch nearest(id);
    offer_ids(nearest);
    return nearest.hint(advice);
  };
  for (const IdSet* set : {&ids_, &deselected_}) {
    for (const std::size_t place : set->unused()) {
      if (outside_part_.contains((*set)[place])) {
        throw usage_error(sformat("{} is outside the part that was packed", (*set)[place]),
                          "pack it, with another -k or -m");
      }
      throw usage_error(sformat("no test has the id \"{}\"", (*set)[place]),
                        hint_for((*set)[place], "see --list for the ids, or select with -k"));
    }
  }
  // One skip file may serve several bundles, and one -m several hosts.
  Strings warnings;
  const auto unused = skipped_.unused();
  for (std::size_t i = 0; i < std::min(unused.size(), most_warnings); ++i) {
    const SkipEntry& entry = options_.skips[unused[i]];
    warnings.push_back(sformat("{}: no test has the id \"{}\"; {}", entry.place, entry.id,
                               hint_for(entry.id, "remove the line; a reason goes after \" # \"")));
  }
  if (unused.size() > most_warnings) {
    warnings.push_back(sformat("{} more lines name no test", unused.size() - most_warnings));
  }
  if (has_useless_times_) {
    warnings.emplace_back(
        "the report of --balance has none of these tests, so the shards may be uneven");
  }
  if (!last_failed_.empty() && !any_wanted_ && !runs_unlisted_) {
    warnings.emplace_back(
        "no test that failed last time is among those selected, or there any more; run without "
        "--last-failed");
  }
  for (const auto& word : labels_.words()) {
    if (labels_seen_.contains(word)) continue;
    warnings.push_back(sformat("no test has the label {}; there are: {}", word,
                               some_of({labels_seen_.begin(), labels_seen_.end()}, 20)));
  }
  return warnings;
}

}  // namespace kpack
