// How to list, start and read the programs of each test framework.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/spawn.hpp"
#include "base/text.hpp"
#include "frameworks/outcome.hpp"

namespace kpack {

// What one process is to do.
struct Request {
  enum class Action { list, run };
  Action action = Action::run;
  std::optional<Strings> cases;  // Without it, all.
  bool stop_at_failure = false;
};

// What one process turned out to have done.
struct Findings {
  // It gave its list, or its verdicts. If not, it ended early, and its verdicts are lost.
  bool complete = false;
  Strings listed;
  std::vector<CaseResult> results;  // With those that it stopped short of, as not run.
  bool filtered = false;            // The user's variables may have left it nothing to do.

  // After an early end, `results` has only the failures that were seen on the way, and:
  std::optional<CaseResult> running;  // The case that it was in, with its output and time.
  // Where it ended, if no choice of cases would have made a difference.
  enum class Place { unknown, set_up, tear_down } place = Place::unknown;
  std::string advice;  // For the user, on why it gave no list.

  Ending ending;
  std::string output;
  double seconds = 0;
};

// Follows one process.
class Session {
 public:
  virtual ~Session() = default;
  virtual void read(std::string_view output) = 0;
  // The case that seems to be running, for a progress line.
  [[nodiscard]] virtual std::string current_case() const = 0;
  // Fills in all but the ending and the time, which are there already.
  virtual void finish(Findings& findings) = 0;
};

struct Framework {
  std::string_view name;   // As the manifest has it.
  std::string_view title;  // For people.
  // A program is of this framework if its constants or its dynamic symbols hold one of these.
  std::vector<std::string_view> marks;
  bool has_cases;
  // Adds to the command what the request calls for. Files may be made at paths that begin with
  // `scratch`.
  std::unique_ptr<Session> (*start)(const Request& request, const std::string& scratch,
                                    Command& command);
};

const Framework& gtest_framework();
const Framework& plain_framework();

const std::vector<const Framework*>& all_frameworks();
// Throws if there is none of that name.
const Framework& framework_named(std::string_view name);

}  // namespace kpack
