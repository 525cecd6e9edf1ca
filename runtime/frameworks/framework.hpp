// The interface between the runner and the test frameworks. An adapter turns a Request into a
// command line, follows the process as a Session, and describes what happened in a ProcessReport.
// Deciding what that report means for each case is the job of run/verdicts.hpp.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "base/relocator.hpp"
#include "base/text.hpp"
#include "bundle/suite_setup.hpp"
#include "frameworks/outcome.hpp"
#include "process/spawn.hpp"

namespace kpack {

struct Manifest;
struct Suite;

// A test, as its program lists it. A plain program has a single case, whose name is empty.
struct Case {
  std::string name;  // Unique within the program.
  Strings labels;
  bool disabled = false;
  // Catch2 and doctest let cases share a name. `key` is the name as the framework spells it, and
  // `duplicate_index` numbers the cases with that key from 1. The index is 0 if the key is unique.
  std::string key;
  std::size_t duplicate_index = 0;
  std::string id;          // Replaces "suite::name" if the build system or framework has its own.
  std::string group;       // Cases of the same group stay in one process.
  std::string load_error;  // Set if the case stands for a test file that could not be loaded.
  // Catch2's filter also ignores letter case. `twin_index` numbers, from 1, the `twins` cases that
  // it cannot tell apart. Both are 0 for a case without a twin.
  std::size_t twin_index = 0;
  std::size_t twins = 0;
  std::string file;  // Where the case is defined, if the list says so.
  unsigned line = 0;
};

using Cases = std::vector<const Case*>;

// What the runner asks of one process.
struct Request {
  // `sum_up` runs no case. It follows the framework's other processes if one has asked for it.
  enum class Action { list, run, sum_up };
  // Whether a process that has given its list may wait, and go on to run cases: see Session.
  enum class Waiting { never, without_gpu, always };

  Action action = Action::run;
  Cases cases;                           // Empty means all cases.
  const Strings* listed_keys = nullptr;  // The keys of all the program's cases, if known.
  bool allows_patterns = false;  // The program is thought to have no case beyond `listed_keys`.
  bool wants_trial_of_patterns = false;  // Where a list cannot show that, no process has tried it.
  Strings keywords;             // The words of -k, in lower case. The filter may be made from them.
  bool is_whole = false;        // `cases` are all the cases, so no filter is needed.
  bool is_alone = false;        // The process stands for its one case, as a test of CTest does.
  bool is_independent = false;  // No case needs another to have run in the same process.
  bool stop_at_failure = false;
  bool wants_live_report = true;  // Of each case, as it begins and ends.
  bool has_redirector = false;    // The program can load the redirector.
  bool run_disabled = false;
  unsigned shuffle_seed = 0;      // From 1 to largest_seed, or 0 for the usual order.
  std::size_t failures_left = 0;  // Failures until the run stops, or 0 for no limit.
  std::size_t worker = 1;
  std::size_t workers = 1;
  Strings arguments;  // The user's arguments after `--`.
  const Judging* judging = nullptr;
  const Relocator* paths_back = nullptr;  // Maps the run's paths to the build machine's.
  Waiting waiting = Waiting::never;

  [[nodiscard]] bool lists() const { return action == Action::list; }
  [[nodiscard]] bool runs_cases() const { return action == Action::run; }
};

constexpr unsigned largest_seed = 99'999;  // GoogleTest's limit.

// The error for a `flag` that both the bundle and the tests define.
Diagnostic flag_clash(const std::string& flag);

// The framework came to its proper end: it wrote its list, or finished its run.
struct Finished {
  // The adapter has accounted for the exit code, as with Catch2's code for "all cases skipped".
  bool exit_code_explained = false;
};
// The process ended while a case was running.
struct EndedInCase {
  CaseResult running;  // The case's name, with its output and time so far.
};
// The process ended in a set-up or a tear-down that several cases share. Those of them that have
// not begun would end the same way in another process.
struct EndedInSetUp {
  std::string usage_error;  // The framework's message, if it rejected an argument.
  std::string prefix;       // What the names of those cases start with. Empty for all cases.
};
// The process ended outside any case, and every case that began has a result.
struct EndedBetweenCases {};
// The process ended at a point that the adapter cannot tell, so any case may have run.
struct EndedElsewhere {
  std::string advice;  // Appended to the error for a program that gave no list.
};

// How a process ended, as its framework saw it. The system's view is the Ending.
using FrameworkEnd =
    std::variant<EndedElsewhere, Finished, EndedInCase, EndedInSetUp, EndedBetweenCases>;

// What the runner added to a command that the program turned out not to support.
enum class Unsupported {
  nothing,
  stop_at_failure,
  live_report,
  patterns,
  trial_of_patterns,  // The trial has shown that patterns are safe, and so is needed no more.
};

// What one process did.
struct ProcessReport {
  Ending ending;
  std::string output;
  double seconds = 0;
  // For the result that this process's bad ending is charged to: the stacks, and the kept files
  // that belong to no case in `results`.
  Details details;

  FrameworkEnd framework_end;
  // All the program's cases. A run without a filter gives them too, if its report names each case.
  std::optional<std::vector<Case>> listed;
  // In the order in which the cases ran. A case that began but is `not_run` has lost its verdict.
  std::vector<CaseResult> results;
  // The framework may have stopped after a failure, or its filter had no room for every case.
  bool left_cases_out = false;
  Unsupported unsupported = Unsupported::nothing;  // If set, the process is not to be judged.

  // The circumstances of the process. Each is independent of the others, and of how it ended.
  bool exit_code_is_foreign =
      false;                         // A wrapper, a plugin or main() may have chosen the exit code.
  bool filter_had_patterns = false;  // A pattern may also match a case that was not listed.
  bool list_was_filtered = false;    // The user's filters may have left no case to run.
  bool has_unlisted_cases = false;   // main() has a filter of its own, which shortened the list.
  bool may_have_used_gpu = false;    // A failure may then have poisoned the GPU's context.
  bool may_ignore_arguments = false;  // Asking for a list might then run the cases again.
  bool may_have_written = true;       // The run's tree may have changed since the process began.

  std::vector<Remark> remarks;
  bool wants_sum_up = false;          // The process has left a part of a report, such as coverage.
  std::optional<Diagnostic> refusal;  // The command line cannot be obeyed, so the run must end.
  bool was_quit = false;              // The user has quit the framework's debugger.

  [[nodiscard]] bool finished() const { return std::holds_alternative<Finished>(framework_end); }
  // The case that was running when the process ended, or null.
  [[nodiscard]] const CaseResult* running() const {
    const auto* end = std::get_if<EndedInCase>(&framework_end);
    return end != nullptr ? &end->running : nullptr;
  }
};

// How far a running process has come.
struct Position {
  std::size_t cases_begun = 0;
  std::string current_case;   // Empty between cases.
  std::size_t failures = 0;   // Cases that have failed so far.
  bool has_terminal = false;  // The process may be waiting for the user, as in a debugger.

  bool operator==(const Position&) const = default;
};

// Follows one process.
class Session {
 public:
  virtual ~Session() = default;
  // Takes the next piece of the process's standard output and error.
  virtual void read(std::string_view /*output*/) {}
  // Reads what the process has added to its report files. Returns any output of the tests that the
  // framework diverted there.
  virtual std::string poll_files() { return {}; }
  [[nodiscard]] virtual Position position() const { return {}; }
  // Completes `report`, in which the runner has already set the ending, the output and the time.
  virtual void finish(ProcessReport& report) = 0;

  // Listing can take as long as a short run, as when it imports PyTorch. So a process may wait
  // after its list, if Request::waiting allows that. It prints something, to wake the runner.

  // Returns the list of a process that has begun to wait. The runner then calls one of the next
  // two functions.
  virtual std::optional<ProcessReport> list_if_waiting() { return std::nullopt; }
  // Has the process run the cases of `request`, as if it had been started for them.
  virtual void resume(const Request& /*request*/) {}
  // Tells the process to exit.
  virtual void dismiss() {}
};

// The parts of the bundle's command line that concern a framework with CommandLineHooks.
struct ForwardedOptions {
  Strings ids;
  std::string keywords;  // The expression of -k.
  std::string labels;    // The expression of -m.
  int verbosity = 0;
  bool show_output = false;
  Strings flags;              // What CommandLineHooks::read_flag returned.
  Strings own_flags;          // The bundle's long flags that the user typed, without their values.
  std::string terminal;       // The path of the caller's terminal, for a debugger. Or "".
  std::string shared_folder;  // A path that is the same for all processes of this run.
  Strings emptied;            // See SelectionOptions.
  // If set, the framework runs as it does in place, with these arguments and with no adapter.
  std::optional<Strings> plain_arguments;
};

// Hooks for a framework that collects its tests from source files and has a command line of its
// own. Such a framework applies -k and -m itself, and gets every flag that the bundle does not
// know. The id of each of its cases starts with the path of a file: "sub/test_a.py::test_b".
struct CommandLineHooks {
  std::string_view test_file_suffix;  // Of the files that SuiteSetup::test_files lists.
  // Returns the words that make up `flag`: the flag alone, or with `next` if that is its value.
  // Throws Fault::usage for a flag with which no test would run.
  Strings (*read_flag)(const std::string& flag, const std::optional<std::string>& next,
                       const Manifest& manifest);
  // Rewrites the other spellings of ids that the framework's users type into the listed form.
  void (*resolve_ids)(Strings& selected, Strings& deselected, const Manifest& manifest);
  // Adds `options` to a suite's command. `root` is the top of the run's tree.
  void (*forward)(const ForwardedOptions& options, const Suite& suite, const Manifest& manifest,
                  const std::string& root, Command& command);
  // Returns what seem to be relative paths in `flags`, and in the flags that the framework's
  // variables and settings add.
  Strings (*relative_paths)(Strings flags, const Manifest& manifest,
                            const Environment& environment);
};

using Marks = std::vector<std::string_view>;

struct Framework {
  std::string_view name;   // As the manifest spells it.
  std::string_view title;  // For messages.
  // Adds to `command` what `request` calls for, and returns the session that follows the process.
  // The session may make files at paths that begin with `scratch`. The request must outlive it.
  std::unique_ptr<Session> (*start)(const Request& request, const std::string& scratch,
                                    Command& command);
  // A program uses this framework if its constants or dynamic symbols contain one of these texts.
  Marks marks;
  const CommandLineHooks* hooks = nullptr;
  bool has_cases = true;
  // Returns the arguments with which the program runs only `test`, on its ordinary console.
  Strings (*select_case)(const Case& test) = nullptr;
  bool is_benchmark = false;  // Each of its suites has the label benchmark_label.
};

template <typename SessionType>
std::unique_ptr<Session> start_session(const Request& request, const std::string& scratch,
                                       Command& command) {
  return std::make_unique<SessionType>(request, scratch, command);
}

inline void add_arguments(Command& command, const Strings& arguments) {
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
}

constexpr std::size_t longest_argument = 100'000;  // Linux allows 128 KiB.
constexpr std::size_t longest_console_list = std::size_t{64} * 1024 * 1024;

// The outcome for a case that was cut off by `ending`.
Outcome outcome_of_early_end(const Ending& ending);
// The result of a program that is judged by its exit status alone.
CaseResult result_of_program(const ProcessReport& report);

// The frameworks that other code names. framework.cpp lists them all.
const Framework& gtest_framework();
const Framework& pytest_framework();
const Framework& plain_framework();

const std::vector<const Framework*>& all_frameworks();
// Throws if no framework has that name.
const Framework& framework_named(std::string_view name);

}  // namespace kpack
