// The results of any number of runs, in little memory: each text is kept once.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/text.hpp"
#include "run/events.hpp"

namespace kpack {

// A pool of interned strings.
class Texts {
 public:
  using Id = std::uint32_t;  // 0 is "".

  Texts() { add(""); }
  Id add(std::string_view text);
  const std::string& operator[](Id id) const { return texts_[id]; }
  [[nodiscard]] std::size_t size() const { return texts_.size(); }

 private:
  std::deque<std::string> texts_;
  std::unordered_map<std::string_view, Id> ids_;
};

// How a test's result differs from the baseline.
enum class Change : std::uint8_t { none, newly_fails, fixed, slower };

struct Result {
  Texts::Id id = 0;
  Texts::Id suite = 0;
  Texts::Id name = 0;
  Texts::Id copy = 0;  // The test's device under --each-gpu.
  Texts::Id message = 0;
  Texts::Id output = 0;
  Texts::Id repeat = 0;  // See repeat_pattern().
  float seconds = 0;
  float start = 0;
  float seconds_before = 0;  // The baseline's duration, if the test became slower.
  std::uint32_t worker = 0;
  Outcome outcome = Outcome::not_run;
  bool flaky = false;
  Change change = Change::none;
  std::vector<std::size_t> devices;
  std::vector<CaseResult> other_failures;
};

struct RunDevice {
  std::string label;  // "GPU 2".
  std::string name;
  std::string architecture;
  std::string driver;
};

struct RunResults {
  std::string host;
  std::string label;   // The host's name, plus whatever tells this run from others on that host.
  std::string bundle;  // The bundle's name and version.
  std::string kernel;
  std::string glibc;
  std::vector<RunDevice> devices;
  std::string started;
  double seconds = 0;
  std::string why_incomplete;  // Why the run is incomplete, or was stopped.
  Strings warnings;
  Tally tally;
  std::vector<Result> results;
};

struct Results {
  Texts texts;
  std::vector<RunResults> runs;
  Tally tally;
  Strings problems;  // Problems that no test's outcome shows, such as a missing shard.
  bool has_baseline = false;
  int exit_code = 0;
};

// repeat_pattern() returns `command` with id_mark in place of the test id `id`, so that the tests
// of a run can share one string.
constexpr std::string_view id_mark = "\x01";
std::string repeat_pattern(std::string command, const std::string& id);

// Finds each test in `all` that fails in some runs and passes in others. Returns, by test id, what
// sets the failures apart, as in "only on sm_90, driver 580.65".
std::unordered_map<Texts::Id, std::string> find_patterns(const Results& all);

}  // namespace kpack
