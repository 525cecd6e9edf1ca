// The results of any number of runs, in little memory: each text is kept once.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/text.hpp"
#include "host/host_facts.hpp"
#include "report/figures.hpp"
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

// How a test's result differs from the baseline. `slower` is by its duration.
enum class Change : std::uint8_t { none, newly_fails, fixed, slower, newly_skips, slower_figure };

// For a flaky test, the message, output, stacks and properties are those of the failed attempt.
struct Result {
  Texts::Id id = 0;
  Texts::Id suite = 0;
  Texts::Id name = 0;
  Texts::Id copy = 0;  // The test's device under --each-gpu.
  Texts::Id message = 0;
  Texts::Id output = 0;
  Texts::Id repeat = 0;  // See repeat_pattern().
  Texts::Id file = 0;
  Texts::Id stacks = 0;
  Texts::Id properties = 0;        // See pack_properties().
  Texts::Id final_properties = 0;  // Those of the attempt that decided the outcome.
  Texts::Id files = 0;             // The kept files of all attempts. See pack_paths().
  Texts::Id log = 0;
  std::uint32_t line = 0;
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

// How a figure differs from the baseline. The page lists the later kinds first.
enum class FigureChange : std::uint8_t {
  none,          // There is no baseline, or the figure has no direction.
  unmatched,     // The baseline has no such figure from like hardware.
  steady,        // The figure is faster, or is slower by no more than the limit.
  within_noise,  // The figure is slower by more than the limit, but chance could explain that.
  slower,
};

struct RunFigure {
  std::uint32_t result = 0;  // An index into its run's results.
  Texts::Id name = 0;
  Texts::Id unit = 0;
  Texts::Id hardware = 0;  // See describe_hardware().
  Figure::Better better = Figure::Better::unknown;
  FigureChange change = FigureChange::none;
  Statistics now;
  std::optional<Statistics> before;  // The baseline's, from like hardware.
  double margin = 0;  // The largest difference from `before` that noise could explain.

  [[nodiscard]] bool has_direction() const { return better != Figure::Better::unknown; }
  [[nodiscard]] bool was_judged() const { return change >= FigureChange::steady; }
  // How much more time the same work takes than before, as 0.3 for 30%. So a time and the rate that
  // follows from it give the same number. It may be infinite, and is 0 without a direction.
  [[nodiscard]] double slowdown() const;
  // Such as "1.3 ms ± 1.0%, from 1 ms ± 0.8%: 30.0% slower".
  [[nodiscard]] std::string describe(const Texts& texts) const;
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
  std::string part;    // See Manifest::part.
  std::string kernel;
  std::string glibc;  // The host's own version, which need not be the one that ran.
  std::string bundle_id;
  std::string libc;  // See libc_that_ran().
  std::string cpu_model;
  std::string cpu_level;
  // See describe_libraries(). The reports of older versions do not have them.
  std::optional<std::map<std::string, std::string>> libraries;
  KeptFiles kept;
  std::vector<RunDevice> devices;
  std::string started;
  double seconds = 0;
  std::string why_incomplete;  // Why the run is incomplete, or was stopped.
  Strings warnings;
  Tally tally;
  std::vector<Result> results;
  std::vector<RunFigure> figures;  // In the order of their results.
};

// A test of the baseline that has no result now.
struct VanishedTest {
  Texts::Id id = 0;
  Strings hosts;  // The hosts that had the test.
};

// A figure of the baseline that its test no longer gives, although the test passes.
struct VanishedFigure {
  Texts::Id id = 0;
  std::string host;  // The first host that had the figure.
  RunFigure figure;
};

struct Results {
  Texts texts;
  std::vector<RunResults> runs;
  Tally tally;
  Strings problems;  // Problems that no test's outcome shows, such as a missing shard.
  bool has_baseline = false;
  std::vector<VanishedTest> vanished;
  std::vector<VanishedFigure> vanished_figures;
  std::string speed_verdict;  // Such as "Too slow", if the only problem is from --fail-slower.
  int exit_code = 0;
};

// Names the hardware that decides the speed of a test that could use `devices` of `run`, as in
// "2 × H100 (sm_90)". Two figures may be compared only if their hardware has the same name.
std::string describe_hardware(const RunResults& run, const std::vector<std::size_t>& devices,
                              bool opened_gpu);

// Returns a sentence for each way in which the runs' bundles are only a part of the tests.
Strings describe_parts(const Results& all);

// repeat_pattern() returns `command` with id_mark in place of the test id `id`, so that the tests
// of a run can share one string.
constexpr std::string_view id_mark = "\x01";
std::string repeat_pattern(std::string command, const std::string& id);

// These turn a list into one printable text, so that Texts can hold it, and back. Each item ends
// with the byte 2, which printable text never has.
std::string pack_properties(const std::vector<Property>& properties);
std::string pack_paths(const Strings& paths);
std::vector<Property> unpack_properties(std::string_view packed);
Strings unpack_paths(std::string_view packed);
bool is_packed_list(std::string_view text);

// Shortens the sentences of describe_libc() to, for example, "the packed glibc 2.36".
std::string libc_that_ran(const Strings& sentences);
// Returns, by name, the file that the host supplied, as in "libmpi.so.40.30.4 (build 3fa9c1d2)".
std::map<std::string, std::string> describe_libraries(const std::vector<TakenLibrary>& libraries);

}  // namespace kpack
