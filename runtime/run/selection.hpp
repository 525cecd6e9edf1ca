#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/user_input.hpp"
#include "frameworks/framework.hpp"
#include "run/device_pool.hpp"
#include "run/expression.hpp"
#include "run/id_set.hpp"
#include "run/skip_file.hpp"

namespace kpack {

struct SuiteOutline {
  std::string id;
  const Framework* framework = nullptr;
  Claim claim;
  Strings labels;         // Beside its framework's name.
  Strings architectures;  // Of the devices that it may get.
  std::string copy;       // With --each-gpu, there is one for each device, with that one's label.
  std::string reason_to_skip;  // It is disabled, or lacks devices.
  const SuiteSetup* own_setup = nullptr;

  [[nodiscard]] const SuiteSetup& setup() const;
  // Those that are known without asking the program: a plain one's one, or those that CTest names.
  [[nodiscard]] std::optional<std::vector<Case>> known_cases() const;
  [[nodiscard]] std::string id_of(const Case& test) const;
  // It applies -k and -m itself.
  [[nodiscard]] bool is_pytest() const { return framework == &pytest_framework(); }
};

constexpr std::size_t most_shards = 1'000'000;

struct Shard {
  std::size_t index = 1;  // From 1.
  std::size_t count = 1;
  bool as_gtest = false;  // Deal out cases as GoogleTest's own sharding does.
};

struct SelectionOptions {
  Strings ids;
  Strings deselected;
  std::string keywords;
  std::string labels;
  std::string gtest_filter;
  std::vector<SkipEntry> skips;
  Strings last_failed;  // Without any, it does not narrow the choice.
  Shard shard;

  // Shards make a whole only if they have the same.
  [[nodiscard]] std::string digest() const;
};

// The name of any test in GoogleTest's form, "Group.Name".
std::string gtest_name(const SuiteOutline& suite, std::string_view name);

// Which tests the user asked for: those that pass every one of the options.
// Suites must be put to it in the same order on every host, and the copies of one together.
class Selection {
 public:
  explicit Selection(SelectionOptions options = {});

  // How much of a suite is wanted, as far as its id tells.
  enum class Share { none, some, all };
  Share share_of(const SuiteOutline& suite);
  // Whether an id is already known to name nothing, once share_of() has seen every suite.
  [[nodiscard]] bool has_stray_id(const std::vector<SuiteOutline>& suites) const;
  // The reason for which a case is held back or, without one, a whole suite.
  std::optional<std::string> reason_to_skip(const SuiteOutline& suite, const Case& test = {});
  bool is_deselected(const SuiteOutline& suite) { return deselected_.find(suite.id).has_value(); }

  // The places of the wanted ones, among all the cases of a suite.
  std::vector<std::size_t> select(const SuiteOutline& suite, const std::vector<Case>& cases);
  // For a suite whose cases will not be known. Says whether this shard answers for it.
  bool pass_over(const SuiteOutline& suite);

  // These are for the end. `offer_ids` puts forward every id that is known.
  // Throws Fault::usage for an id that has named nothing, and gives warnings of lesser slips.
  [[nodiscard]] Strings check(const std::function<void(NearestMatch&)>& offer_ids) const;
  [[nodiscard]] bool others_have_tests() const { return options_.shard.count > 1 && any_wanted_; }
  // How many tests went to each shard, if there are several.
  [[nodiscard]] const std::vector<std::size_t>& shard_sizes() const { return shard_sizes_; }
  // The same on hosts that selected the same tests, over all shards.
  [[nodiscard]] std::uint64_t listing() const { return listing_; }

 private:
  std::size_t number_for(const SuiteOutline& suite, const Case& test, std::size_t cases_dealt);
  std::size_t turn_of(const std::string& program);
  Strings labels_of(const SuiteOutline& suite, Strings labels);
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
  std::map<std::string, std::size_t> programs_dealt_;
  std::set<std::string> suites_dealt_;
  std::vector<std::size_t> shard_sizes_;
  std::uint64_t listing_ = 0;
  bool any_wanted_ = false;
  bool runs_unlisted_ = false;  // Some suite that failed as a whole.
};

}  // namespace kpack
