#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kpack {

enum class Outcome {
  passed,
  skipped,
  not_run,  // The run was stopped first, or the verdict was lost with a process.
  failed,   // This and all later outcomes count as failures.
  crashed,  // Its process was killed by a signal.
  exited,   // Its process exited, with any code, before it had a verdict.
  timed_out,
  not_started,  // Its program could not be started.
};

constexpr bool is_failure(Outcome outcome) {
  return outcome >= Outcome::failed;
}

// The outcome's name in every report.
constexpr std::string_view to_string(Outcome outcome) {
  constexpr std::array<std::string_view, 8> names{"passed",  "skipped", "not_run",   "failed",
                                                  "crashed", "exited",  "timed_out", "not_started"};
  return names.at(static_cast<std::size_t>(outcome));
}

// A value that a test recorded, such as GoogleTest's RecordProperty. A name may occur twice.
struct Property {
  std::string name;
  std::string value;

  bool operator==(const Property&) const = default;
};

// A number that a test measured, such as a benchmark's time for one iteration.
struct Figure {
  enum class Better { unknown, lower, higher };

  std::string name;  // Unique within its result, such as "real_time".
  std::string unit;  // "s" for every time. Empty if the test gave no unit.
  double value = 0;  // The median of the samples, or their mean if the framework gives no median.
  double deviation = 0;     // The samples' standard deviation. It is 0 for a single sample.
  std::size_t samples = 1;  // How many times the figure was measured.
  Better better = Better::unknown;
  std::optional<double> usual_deviation;  // The deviation without outliers, if that can be told.

  bool operator==(const Figure&) const = default;
};

// What a report tells of a result beside its verdict. Each member may be empty.
struct Details {
  std::string file;  // The source file that defines the case, as its framework spells it.
  unsigned line = 0;
  std::vector<Property> properties;
  std::string stacks;  // Of every thread, as text, if a process crashed or timed out.
  // The kept copies of the files that the test wrote or attached, as paths that work in the
  // caller's folder.
  std::vector<std::string> files;
  std::vector<Figure> figures;  // Those that a benchmark framework gave.
};

struct CaseResult {
  std::string name;  // "" stands for the program as a whole.
  Outcome outcome = Outcome::not_run;
  std::string message;
  std::string output;
  double seconds = 0;
  bool began = true;  // False for a disabled case, or a case that takes a set-up's outcome.
  // Earlier cases may have caused this failure, so a pass on a retry would mislead.
  bool is_final = false;
  Details details;
  bool is_expected_failure = false;  // The case ran, and its outcome is `skipped`.
};

// What a framework has to say beside its results. Several processes may each give the same remark.
struct Remark {
  enum class Kind { warning, summary };
  Kind kind = Kind::warning;
  std::string text;
  std::string test;  // The id of the case that caused a warning, or "".
};

}  // namespace kpack
