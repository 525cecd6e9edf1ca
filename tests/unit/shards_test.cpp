#include <algorithm>
#include <cmath>
#include <deque>
#include <random>
#include <set>

#include "run/scheduler.hpp"
#include "support.hpp"

namespace kpack {
namespace {

// Some suites, and an earlier report of them.
class Project {
 public:
  // `seconds` is 0 for a test that the report does not have.
  Ordering& add_program(const std::string& id, double seconds, const Strings& fixtures = {}) {
    SuiteSetup& setup = setups_.emplace_back();
    setup.ordering.brings = fixtures;
    suites_.push_back({.id = id, .framework = &plain_framework(), .own_setup = &setup});
    if (seconds > 0) times_.push_back({id, id, "", "", seconds});
    return setup.ordering;
  }

  void add_case(const std::string& name, double seconds, const std::string& group = "") {
    if (cases.empty()) suites_.push_back({"listed", &gtest_framework()});
    cases.push_back({.name = name, .group = group});
    if (seconds > 0) times_.push_back({"listed::" + name, "listed", name, group, seconds});
  }

  // The ids in a shard, on a host where the program "listed" has `cases`.
  Strings shard(std::size_t index, std::size_t count, const std::string& keywords = "") {
    Strings ids;
    const auto sink = [&](const Event& event) {
      if (const auto* test = std::get_if<CaseListed>(&event)) ids.push_back(test->id);
    };
    Scheduler scheduler(suites_,
                        Selection({.keywords = keywords, .shard = {index, count}, .times = times_}),
                        {.list_only = true}, {}, sink);
    while (auto job = scheduler.next())
      scheduler.finish(std::move(*job), {.framework_end = Finished{}, .listed = cases});
    return ids;
  }

  double slowest(std::size_t count, const std::string& keywords = "") {
    double most = 0;
    for (std::size_t index = 1; index <= count; ++index) {
      double sum = 0;
      for (const auto& id : shard(index, count, keywords))
        sum += std::ranges::find(times_, id, &EarlierTime::id)->seconds;
      most = std::max(most, sum);
    }
    return most;
  }

  std::vector<Case> cases;

 private:
  std::deque<SuiteSetup> setups_;
  std::vector<SuiteOutline> suites_;
  std::vector<EarlierTime> times_;
};

// From 1 to 100, with as many below 10 as above.
double varied_seconds(std::mt19937& random) {
  return std::pow(100.0, std::uniform_real_distribution<>()(random));
}

TEST(Balance, EightShardsThatEachRunAFixtureAreNearlyEven) {
  for (unsigned seed = 1; seed <= 20; ++seed) {
    std::mt19937 random(seed);
    Project project;
    constexpr double set_up = 20;
    project.add_program("set-up", set_up).is_fixture = true;
    double total = 0;
    for (int number = 0; number < 100; ++number) {
      const double seconds = varied_seconds(random);
      project.add_program(sformat("t{}", number), seconds, {"set-up"});
      total += seconds;
    }
    EXPECT_LE(project.slowest(8), 1.05 * (set_up + total / 8)) << seed;
    for (std::size_t index = 1; index <= 8; ++index)
      EXPECT_TRUE(contains(project.shard(index, 8), "set-up")) << seed;
  }
}

TEST(Balance, ACostlyFixtureCountsOnlyWhereItIsNeeded) {
  Project project;
  project.add_program("set-up", 30).is_fixture = true;
  project.add_program("user", 1, {"set-up"});
  for (int number = 0; number < 31; ++number) project.add_program(sformat("t{}", number), 1);
  EXPECT_EQ(project.shard(1, 2), (Strings{"set-up", "user"}));
  EXPECT_EQ(project.slowest(2), 31);
}

TEST(Balance, AGroupOfCasesIsOneWeight) {
  Project project;
  for (int number = 0; number < 10; ++number) {
    project.add_case(sformat("Tied.{}", number), 1, "group");
    project.add_case(sformat("Free.{}", number), 1);
  }
  EXPECT_EQ(project.slowest(2), 10);
}

TEST(Balance, TestsThatAreNotSelectedWeighNothing) {
  Project project;
  project.add_program("slow", 1000);
  project.add_case("A.Slow", 1000);
  for (int number = 0; number < 12; ++number) project.add_case(sformat("A.{}", number), 1);
  EXPECT_EQ(project.slowest(3, "not slow"), 4);
}

// Each shard's host lacks other cases, and the report lacks some of every kind.
TEST(Balance, ATestsShardDoesNotDependOnWhatItsHostLists) {
  for (unsigned seed = 1; seed <= 30; ++seed) {
    std::mt19937 random(seed);
    const auto seconds = [&] { return random() % 4 == 0 ? 0 : varied_seconds(random); };
    Project project;
    for (int number = 0; number < 20; ++number) {
      project.add_program(sformat("t{}", number), seconds());
      project.add_case(sformat("A.{}", number), seconds(), number % 5 == 0 ? "group" : "");
    }
    const std::size_t count = 2 + seed % 7;
    const std::vector<Case> all = project.cases;
    std::multiset<std::string> dealt;
    for (std::size_t index = 1; index <= count; ++index) {
      project.cases = all;
      Strings expected = project.shard(index, count);
      dealt.insert(expected.begin(), expected.end());
      const Case& missing = all[random() % all.size()];
      std::erase_if(project.cases, [&](const Case& test) { return test.name == missing.name; });
      std::erase(expected, "listed::" + missing.name);
      EXPECT_EQ(project.shard(index, count), expected) << seed;
    }
    EXPECT_EQ(dealt.size(), 40) << seed;
    EXPECT_EQ(std::set(dealt.begin(), dealt.end()).size(), 40) << seed;
  }
}

TEST(Balance, AFixtureThatNoSelectedTestNeedsStaysWithItsCleanUp) {
  Project project;
  project.add_program("db-start", 5).is_fixture = true;
  project.add_program("db-stop", 5).is_fixture = true;
  project.add_program("query", 1, {"db-start", "db-stop"});
  EXPECT_EQ(project.shard(1, 2, "db"), (Strings{"db-start", "db-stop"}));
  EXPECT_EQ(project.shard(2, 2, "db"), Strings{});
}

}  // namespace
}  // namespace kpack
