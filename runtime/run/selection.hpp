#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/user_input.hpp"
#include "frameworks/framework.hpp"
#include "gpu/devices.hpp"
#include "run/policy.hpp"
#include "run/selectors.hpp"
#include "run/shards.hpp"

namespace kpack {

// Which of a suite's cases share a process.
enum class Grouping {
  together,  // All of them, as when the program runs in place.
  apart,     // None, as under ctest.
  free,      // The cases may be divided among the workers.
};

// When a suite that opens no GPU has fallen short of what it seems to test.
enum class GpuExpected { never, with_device_code, always };

// What selection and scheduling need to know about a suite.
struct SuiteOutline {
  std::string id;
  const Framework* framework = nullptr;
  Claim claim;                 // What each process is lent.
  Strings labels;              // The framework's name is a label too.
  Strings architectures;       // Of the devices that the suite may get.
  std::string copy;            // With --each-gpu, the label of this copy's device.
  std::string reason_to_skip;  // Set if the suite is disabled or lacks devices.
  const SuiteSetup* own_setup = nullptr;
  bool is_dynamic = false;   // The program is packed, and dynamically linked.
  Claim least;               // What each process cannot do without.
  bool is_confined = false;  // A process is to see only the devices that it is lent.
  GpuExpected gpu_expected = GpuExpected::never;
  // Lending a device keeps every other suite off its card. That is not so for a suite without
  // devices, nor where two platforms, such as CUDA and OpenCL, may each show the same card.
  bool can_reserve_card = false;

  [[nodiscard]] const SuiteSetup& setup() const;
  // The cases, if they are known without asking the program: a plain program has one, and a build
  // system may have named them.
  [[nodiscard]] std::optional<std::vector<Case>> known_cases() const;
  [[nodiscard]] std::string id_of(const Case& test) const;
  // Whether the framework collects cases from files and applies -k and -m: see CommandLineHooks.
  [[nodiscard]] bool selects_own_cases() const { return framework->hooks != nullptr; }
  [[nodiscard]] TestFiles test_files() const;
  [[nodiscard]] Grouping grouping(const RunPolicy& policy) const;
  // The labels of the suite and of `test`, as the words of -m spell them.
  [[nodiscard]] Strings label_words(const Case& test = {}) const;
  [[nodiscard]] bool is_benchmark(const Case& test = {}) const;
};

SuiteOutline outline_of(const Suite& suite);

struct SelectionOptions {
  Strings ids;
  Strings deselected;
  std::string keywords;
  std::string labels;
  Strings emptied;  // "-k" or "-m" if it was given as "", which cancels a framework's own setting.
  std::string gtest_filter;
  std::vector<SkipEntry> skips;
  Strings last_failed;  // Ids for --last-failed. An empty list leaves no test out.
  Shard shard;
  std::optional<std::vector<EarlierTime>> times;  // Those of --balance, sorted by id.

  // Identifies the selection. Shards add up to a whole run only if their digests are equal.
  [[nodiscard]] std::string digest() const;
};

// The name of any test in GoogleTest's form, "Group.Name".
std::string gtest_name(const SuiteOutline& suite, std::string_view name);

// Decides which tests the user asked for: the tests that satisfy every option. For shards to agree,
// every host must pass the suites in the same order, with a suite's copies next to each other.
class Selection {
 public:
  explicit Selection(SelectionOptions options = {});

  // An id that is a test's whole id names only that test. Call this first, for the tests that are
  // known without a list.
  void learn_ids(const std::vector<SuiteOutline>& suites);

  // Plans the shards. Call this after learn_ids(), and before select().
  void plan_shards(const std::vector<SuiteOutline>& suites);

  // How much of a suite is wanted, as far as its id tells.
  enum class Share { none, some, all };
  Share share_of(const SuiteOutline& suite);
  // Whether an id is already known to name nothing, once share_of() has seen every suite.
  [[nodiscard]] bool has_stray_id(const std::vector<SuiteOutline>& suites) const;
  // Why `test` is to be skipped or, if no test is given, why the whole suite is.
  std::optional<std::string> reason_to_skip(const SuiteOutline& suite, const Case& test = {});
  bool is_deselected(const SuiteOutline& suite) { return deselected_.find(suite.id).has_value(); }

  // Returns the indexes of the selected cases among `cases`, which are all the suite's cases.
  // Select from the fixtures last.
  std::vector<std::size_t> select(const SuiteOutline& suite, const std::vector<Case>& cases);
  // Replaces select() for a suite that is not listed. Returns whether this shard reports the suite.
  bool pass_over(const SuiteOutline& suite);
  // Returns the words of the -k that the user gave, and of the one that `suite` was packed with.
  [[nodiscard]] Strings keywords_for(const SuiteOutline& suite) const;

  // Call the functions below once every suite has been selected from or passed over.
  // check() throws Fault::usage for an id that named no test, and returns warnings about lesser
  // mistakes. `offer_ids` supplies every known id, for a "did you mean".
  [[nodiscard]] Strings check(const std::function<void(NearestMatch&)>& offer_ids) const;
  [[nodiscard]] bool others_have_tests() const { return options_.shard.count > 1 && any_wanted_; }
  // How many tests went to each shard, if there are several.
  [[nodiscard]] const std::vector<std::size_t>& shard_sizes() const { return shard_sizes_; }
  // A checksum of the selected tests of all shards. It differs between hosts that list differently.
  [[nodiscard]] std::uint64_t listing() const { return listing_; }

 private:
  void learn_ids(const SuiteOutline& suite, const std::vector<Case>& cases);
  Strings labels_of(const SuiteOutline& suite, const Case& test);
  bool is_wanted(const SuiteOutline& suite, const Case& test);
  [[nodiscard]] bool passes_gtest_filter(const SuiteOutline& suite, const Case& test) const;

  SelectionOptions options_;
  IdSet ids_;
  IdSet deselected_;
  IdSet skipped_;
  IdSet last_failed_;
  Expression keywords_;
  Expression labels_;
  Strings gtest_wanted_;
  Strings gtest_unwanted_;
  std::set<std::string> labels_seen_;
  ShardDealer dealer_;
  std::set<std::string> suites_dealt_;
  std::vector<std::size_t> shard_sizes_;
  std::uint64_t listing_ = 0;
  bool any_wanted_ = false;
  std::set<std::string> outside_part_;  // The ids of such cases, if the caller has given ids.
  bool has_useless_times_ = false;
  bool runs_unlisted_ = false;  // --last-failed names a suite that failed as a whole.
};

}  // namespace kpack
