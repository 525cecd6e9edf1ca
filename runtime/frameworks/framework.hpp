// How to list, start and read the programs of each test framework.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/relocator.hpp"
#include "base/text.hpp"
#include "bundle/suite_setup.hpp"
#include "frameworks/outcome.hpp"
#include "process/spawn.hpp"

namespace kpack {

// A test, as its program lists it. A plain program has one, with no name.
struct Case {
  std::string name;  // No other case of the program has it.
  Strings labels;
  bool disabled = false;
  // For Catch2 and doctest, which let cases share a name: the name as they have it, and which of
  // its bearers this is, from 1. It is 0 for the only one.
  std::string key;
  std::size_t duplicate_index = 0;
  std::string id;      // Its name in CTest, if that knows it as a test, or its node id in pytest.
  std::string group;   // Cases that have the same one stay in one process.
  std::string defect;  // Why it is known to fail, as is a file that pytest cannot collect.
};

using Cases = std::vector<const Case*>;

// What one process is to do.
struct Request {
  enum class Action { list, run };
  Action action = Action::run;
  Cases cases;                           // Without any, all.
  const Strings* listed_keys = nullptr;  // Of every case. With them, a filter may use prefixes.
  bool stop_at_failure = false;
  bool run_disabled = false;
  unsigned shuffle_seed = 0;      // From 1 to largest_seed, or 0 for the usual order.
  std::size_t failures_left = 0;  // Until the run stops, or 0 for no limit.
  std::size_t worker = 1;
  std::size_t workers = 1;
  Strings arguments;  // The user's.
  const Judging* judging = nullptr;
  const Relocator* paths_back = nullptr;  // From the run's paths to the build machine's.
};

constexpr unsigned largest_seed = 99'999;  // GoogleTest's limit.

// What one process turned out to have done.
struct ProcessReport {
  Ending ending;
  std::string output;
  double seconds = 0;

  bool complete = false;  // It gave its list, or its run came to a proper end.
  // All its cases. A whole run gives them too, if its report accounts for each.
  std::optional<std::vector<Case>> listed;
  std::vector<CaseResult> results;  // In the order in which they ran.
  bool confirmed_by_report = true;  // If not, only the console says so, which proves no pass.
  bool stopped_short = false;       // It left cases out on purpose, as after a failure.
  bool ending_explained = false;    // Its exit code is the framework's way to say "all skipped".
  bool withdrew = false;     // It cut short a case that had not failed, and so exited as if it had.
  bool wrapped = false;      // It ran under the user's wrapper, or a plugin set its exit code.
  bool by_prefixes = false;  // So it may have run a case that its list did not have.
  bool filtered = false;     // The user's variables may have left it nothing to do.
  bool may_be_poisoned = true;  // By a failure. Not if it is known to have used no GPU.

  // After an early end:
  std::optional<CaseResult> running;  // The case that it was in, with its output and time.
  // Where it ended, if no choice of cases would have made a difference.
  enum class Place { unknown, set_up, tear_down } place = Place::unknown;
  std::string advice;   // For the user, on why it gave no list.
  std::string refusal;  // Its own words, if it does not know an argument.
};

// How far a process has come.
struct Position {
  std::size_t cases_begun = 0;
  std::string current_case;  // "" between cases.

  bool operator==(const Position&) const = default;
};

// Follows one process.
class Session {
 public:
  virtual ~Session() = default;
  virtual void read(std::string_view output) = 0;
  // Catches up with the files that it writes. Gives any output that the framework diverted there.
  virtual std::string look() { return {}; }
  [[nodiscard]] virtual Position position() const { return {}; }
  // Fills in all but the ending and the time, which are there already.
  virtual void finish(ProcessReport& findings) = 0;
};

struct Framework {
  std::string_view name;   // As the manifest has it.
  std::string_view title;  // For people.
  // A program is of this framework if its constants or its dynamic symbols hold one of these.
  std::vector<std::string_view> marks;
  bool has_cases;
  // Adds to the command what the request calls for. Files may be made at paths that begin with
  // `scratch`. The request must outlive the session.
  std::unique_ptr<Session> (*start)(const Request& request, const std::string& scratch,
                                    Command& command);
};

template <typename SessionType>
std::unique_ptr<Session> start_session(const Request& request, const std::string& scratch,
                                       Command& command) {
  return std::make_unique<SessionType>(request, scratch, command);
}

constexpr std::size_t longest_argument = 100'000;  // Linux allows 128 KiB.
constexpr std::size_t longest_console_list = std::size_t{64} * 1024 * 1024;

// The outcome of whatever a process was doing when it ended so.
Outcome outcome_of_early_end(const Ending& ending);
// The result of a program that is judged by its ending alone.
CaseResult result_of_program(const ProcessReport& findings);

const Framework& gtest_framework();
const Framework& catch2_v2_framework();
const Framework& catch2_v3_framework();
const Framework& doctest_framework();
const Framework& pytest_framework();
const Framework& plain_framework();

const std::vector<const Framework*>& all_frameworks();
// Throws if there is none of that name.
const Framework& framework_named(std::string_view name);

}  // namespace kpack
