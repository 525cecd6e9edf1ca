#include "lab/merge/test_reading.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "base/format.hpp"
#include "lab/merge/consistency.hpp"

namespace kpack {
namespace {

Outcome outcome_of(const Json& object) {
  const auto& name = member(object, "outcome", "string").get_ref<const std::string&>();
  for (int number = 0; number <= static_cast<int>(Outcome::not_started); ++number) {
    if (to_string(static_cast<Outcome>(number)) == name) return static_cast<Outcome>(number);
  }
  return Outcome::failed;  // An outcome that a later kpack adds must not count as a pass.
}

// Reads a test or one of its attempts, apart from the files.
CaseResult read_case_result(const Json& object) {
  CaseResult result{"", outcome_of(object), text_at(object, "message"), text_at(object, "output")};
  result.is_expected_failure = optional_member(object, "expected_failure", "boolean") == true;
  Details& details = result.details;
  details.file = text_at(object, "file");
  if (const Json& line = optional_member(object, "line", "number"); !line.is_null())
    details.line = as_count(line, "line");
  for (const Json& property : optional_member(object, "properties", "array"))
    details.properties.push_back({text_at(property, "name"), text_at(property, "value")});
  details.stacks = text_at(object, "stacks");
  return result;
}

// The members of a Result that are texts, in the order in which read_test() gives them.
constexpr std::array text_members{&Result::id,
                                  &Result::suite,
                                  &Result::name,
                                  &Result::copy,
                                  &Result::message,
                                  &Result::output,
                                  &Result::repeat,
                                  &Result::file,
                                  &Result::stacks,
                                  &Result::properties,
                                  &Result::final_properties,
                                  &Result::files,
                                  &Result::log};
using TestTexts = std::array<std::string, text_members.size()>;

// Takes the start and the worker from the attempt that attempt_to_show() would choose, and returns
// the path of that attempt's log.
std::string read_attempts(const Json& attempts, Result& result, AttemptTally& tally) {
  if (attempts.empty()) return {};
  const Json* shown = &attempts.back();
  for (const Json& attempt : attempts) {
    const Outcome outcome = outcome_of(attempt);
    const bool counts = member(attempt, "counts", "boolean").get<bool>();
    if (counts && !tally.any_failure_counts) shown = &attempt;
    if (counts && is_failure(outcome) && (tally.any_failure_counts || result.flaky))
      result.other_failures.push_back(read_case_result(attempt));
    tally.add(outcome, counts);
  }
  result.start = member(*shown, "start", "number").get<float>();
  result.worker = count_at(*shown, "worker");
  return text_at(*shown, "log");
}

// The kept files of a test and of all its attempts, each once.
Strings read_files(const Json& test, const Json& attempts) {
  Strings files;
  std::set<std::string> seen;
  const auto add = [&](const Json& object) {
    for (std::string& path : texts_at(object, "files")) {
      if (seen.insert(path).second) files.push_back(std::move(path));
    }
  };
  add(test);
  for (const Json& attempt : attempts) add(attempt);
  return files;
}

// Adds `test` to `run`, and returns the texts that the new result still lacks.
TestTexts read_test(const Json& test, RunResults& run) {
  const CaseResult own = read_case_result(test);
  Result& result =
      run.results.emplace_back(Result{.line = own.details.line,
                                      .seconds = member(test, "seconds", "number").get<float>(),
                                      .outcome = own.outcome,
                                      .flaky = member(test, "flaky", "boolean").get<bool>(),
                                      .devices = counts_at(test, "gpus")});
  std::erase_if(result.devices, [&](std::size_t index) { return index >= run.devices.size(); });
  run.tally.add(own);
  const std::string id = text_at(test, "id");
  const std::string name = text_at(test, "name");
  const Json& attempts = member(test, "attempts", "array");
  AttemptTally tally;
  const std::string log = read_attempts(attempts, result, tally);
  check_attempts(id, !name.empty(), result, tally);
  const CaseResult& shown =
      result.flaky && !result.other_failures.empty() ? result.other_failures.front() : own;
  return {id,
          text_at(test, "suite"),
          name,
          text_at(test, "each_gpu"),
          shown.message,
          shown.output,
          repeat_pattern(text_at(test, "repeat"), id),
          own.details.file,
          shown.details.stacks,
          pack_properties(shown.details.properties),
          pack_properties(own.details.properties),
          pack_paths(read_files(test, attempts)),
          log};
}

double number_at(const Json& figure, std::string_view key, double least) {
  const auto number = member(figure, key, "number").get<double>();
  if (number < least || number > largest_figure)
    throw malformed(sformat("{} is out of range", key));
  return number;
}

Figure::Better direction_of(const Json& figure) {
  const std::string better = text_at(figure, "better");
  if (better == "lower") return Figure::Better::lower;
  if (better == "higher") return Figure::Better::higher;
  if (!better.empty()) throw malformed("better must be lower, higher or null");
  return Figure::Better::unknown;
}

// The name, the unit and the hardware of a figure.
using FigureTexts = std::array<std::string, 3>;

// Adds `figure` to the last result of `run`, and returns the texts that the new figure still lacks.
FigureTexts read_figure(const Json& figure, bool opened_gpu, RunResults& run) {
  const Statistics statistics{number_at(figure, "value", -largest_figure),
                              number_at(figure, "deviation", 0), number_at(figure, "noise", 0),
                              count_at(figure, "samples")};
  if (statistics.samples == 0) throw malformed("samples is out of range");
  const std::vector<std::size_t> devices = counts_at(figure, "gpus");
  if (std::ranges::any_of(devices, [&](std::size_t index) { return index >= run.devices.size(); }))
    throw malformed("gpus names a device that the host does not have");
  run.figures.push_back({.result = static_cast<std::uint32_t>(run.results.size() - 1),
                         .better = direction_of(figure),
                         .now = statistics});
  return {printable(member(figure, "name", "string").get_ref<const std::string&>()),
          text_at(figure, "unit"), describe_hardware(run, devices, opened_gpu)};
}

void read_figures(const Json& test, RunResults& run, std::vector<FigureTexts>& fields) {
  std::size_t number = 0;
  try {
    for (const Json& figure : optional_member(test, "figures", "array")) {
      ++number;
      const bool opened_gpu = optional_member(test, "opened_gpu", "boolean") == true;
      fields.push_back(read_figure(figure, opened_gpu, run));
    }
  } catch (const Error& error) {
    throw Error(sformat("{}, in {} of {} on {}", error.what(),
                        number == 0 ? "the figures" : sformat("figure {}", number),
                        text_at(test, "id"), run.host));
  }
}

}  // namespace

// The texts are gathered first, so that the shared pool is locked once for the whole run.
void read_tests(const Json& tests, RunResults& run, Texts& texts, std::mutex& mutex) {
  std::vector<TestTexts> fields;
  std::vector<FigureTexts> figure_fields;
  fields.reserve(tests.size());
  run.results.reserve(tests.size());
  for (const Json& test : tests) {
    fields.push_back(read_test(test, run));
    read_figures(test, run, figure_fields);
  }
  run.figures.shrink_to_fit();
  const std::lock_guard lock(mutex);
  for (std::size_t test = 0; test < fields.size(); ++test) {
    for (std::size_t i = 0; i < text_members.size(); ++i)
      run.results[test].*text_members.at(i) = texts.add(fields[test].at(i));
  }
  for (std::size_t i = 0; i < figure_fields.size(); ++i) {
    const auto& [name, unit, hardware] = figure_fields[i];
    run.figures[i].name = texts.add(name);
    run.figures[i].unit = texts.add(unit);
    run.figures[i].hardware = texts.add(hardware);
  }
}

}  // namespace kpack
