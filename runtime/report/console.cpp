#include "report/console.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "report/figures.hpp"
#include "report/gpu_text.hpp"

namespace kpack {
namespace {

// Some CI services end a job that is silent for ten minutes.
constexpr auto longest_silence = std::chrono::seconds(60);
constexpr std::size_t most_files_named = 20;
constexpr std::size_t most_warnings_shown = 30;
constexpr std::size_t most_benchmarks_shown = 30;

using Tests = std::vector<const CaseFinished*>;

Tests tests_where(const Record& record, const std::function<bool(const CaseFinished&)>& wanted) {
  Tests tests;
  for (const auto& [id, suite] : record.suites) {
    for (const CaseFinished& test : suite.cases) {
      if (wanted(test)) tests.push_back(&test);
    }
  }
  return tests;
}

std::string id_of(const CaseFinished& test) {
  return with_copy(test.id(), test.copy);
}

// Returns the console's label for `outcome`, such as "PASSED" or "TIMED OUT".
std::string label_of(Outcome outcome) {
  std::string label(to_string(outcome));
  for (char& c : label) c = c == '_' ? ' ' : static_cast<char>(c - 'a' + 'A');
  return label;
}

Colour colour_of(const Tally& tally) {
  if (tally.failed + tally.not_run > 0) return Colour::red;
  return tally.any_went_well() ? Colour::green : Colour::yellow;
}

// Returns the output, message and stacks of `result`, indented so that nothing a test printed can
// be mistaken for a line of kpack's. A line of the message is left out if the output already
// contains it, as with GoogleTest.
std::string details_of(const CaseResult& result) {
  const std::string_view output = trim(result.output);
  Strings lines = split(result.message, "\n");
  std::erase_if(lines, [&](const std::string& line) { return contains(output, line); });
  Strings parts;
  if (!output.empty()) parts.emplace_back(output);
  parts.insert(parts.end(), lines.begin(), lines.end());
  if (!result.details.stacks.empty()) parts.emplace_back(trim(result.details.stacks));
  return "    " + replace_all(join(parts, "\n"), "\n", "\n    ");
}

}  // namespace

ConsoleReporter::ConsoleReporter(const ConsoleOptions& options)
    : options_(options), coloured_(options.colour.value_or(wants_colour())) {}

void ConsoleReporter::operator()(const Event& event) {
  if (const auto* underway = std::get_if<Underway>(&event)) {
    show_progress(*underway);
  } else if (const auto* output = std::get_if<OutputCame>(&event)) {
    if (!options_.show_output) return;
    try_to_write([&] { print_raw(output->bytes); });
    in_mid_line_ = !output->bytes.ends_with('\n');
  } else if (const auto* warning = std::get_if<Warning>(&event)) {
    print_warning(warning->text);
  } else if (const auto* test = std::get_if<CaseFinished>(&event)) {
    finish_case(*test);
  } else if (const auto* suite = std::get_if<SuiteFinished>(&event)) {
    if (options_.verbosity != 0) return;
    say(sformat("{}: {} ({:.2f} s)", with_copy(suite->suite, suite->copy), suite->tally.describe(),
                suite->seconds),
        colour_of(suite->tally));
  }
}

void ConsoleReporter::announce(const GpuUse& gpu, const Strings& libc) {
  gpu_ = &gpu;
  if (options_.verbosity < 0) return;
  for (const auto& line : libc) {
    if (!line.starts_with("the packed")) say("running on " + line);
  }
  if (gpu.any_used) say(join(describe_devices(gpu.gpus), "; "));
  if (!gpu.suites_without.empty()) {
    say(sformat("no GPU for {}: {}", some_of(gpu.suites_without, 4), gpu.why_without),
        Colour::yellow);
  }
}

void ConsoleReporter::show_progress(const Underway& underway) {
  if (underway.is_terminal_lent) return;
  const bool overdue = std::chrono::steady_clock::now() - last_written_ > longest_silence;
  if (options_.verbosity < 0 || in_mid_line_ || !(has_status_line() || overdue)) return;
  Strings running;
  for (const auto& test : underway.tests) {
    running.push_back(sformat("{} ({:.0f} s)", test.id, test.seconds));
  }
  const std::string line =
      sformat("{} done, {} failed; running {}", tally_.total() + underway.unsettled, tally_.failed,
              some_of(running, 4));
  has_status_line() ? show_status(line) : say(line);
}

void ConsoleReporter::finish_case(const CaseFinished& test) {
  const CaseResult& result = test.result;
  tally_.add(result.outcome);
  if (options_.verbosity <= 0) return;
  Tally alone;
  alone.add(result.outcome);
  const std::string devices = !test.copy.empty() ? test.copy
                              : gpu_ != nullptr && gpu_->chosen
                                  ? gpu_->gpus.labels_of(devices_of(test))
                                  : "";
  say(sformat("{} {} ({:.2f} s)", with_copy(test.id(), devices),
              test.flaky ? "FLAKY" : label_of(result.outcome), result.seconds),
      test.flaky ? Colour::yellow : colour_of(alone));
}

void ConsoleReporter::say(const std::string& text, Colour colour) {
  try_to_write([&] {
    if (std::exchange(in_mid_line_, false)) print_raw("\n");
    print_line(text, coloured_ ? colour : Colour::none);
  });
}

// Calls `write` unless an earlier write failed. A closed console must not prevent the other
// reports.
void ConsoleReporter::try_to_write(const std::function<void()>& write) {
  last_written_ = std::chrono::steady_clock::now();
  try {
    if (writable_) write();
  } catch (const Error& error) {
    writable_ = false;
    if (error.error_number() != EPIPE) print_warning(error.what());
  }
}

void ConsoleReporter::say_details(const Record& record, const CaseFinished& test,
                                  const Strings& alike) {
  const Attempt* attempt = attempt_to_show(test);
  const Outcome outcome = test.result.outcome;
  say("");
  say(sformat("{} {}", test.flaky ? "FLAKY" : label_of(outcome), id_of(test)),
      is_failure(outcome) ? Colour::red : Colour::yellow);
  say(details_of(result_to_show(test)));
  const Strings files = files_of(test);
  for (std::size_t i = 0; i < std::min(files.size(), most_files_named); ++i)
    say("  file: " + files[i]);
  if (files.size() > most_files_named)
    say("  and " + count_of(files.size() - most_files_named, "more file"));
  if (!alike.empty()) say("  likewise: " + some_of(alike));
  for (const std::size_t place : devices_of(test)) {
    const Device& device = record.gpu.gpus.devices[place];
    if (record.gpu.chosen) say(sformat("  on {}: {}", device.label(), describe(device)));
  }
  if (const std::string log = record.log_of(attempt); !log.empty()) say("  log: " + log);
  say("  repeat: " + record.repeat_command(test));
  if (attempt != nullptr && attempt->cases_before > 0) {
    say(sformat("  it came after {} in its process; if it passes alone: {}",
                count_of(attempt->cases_before, "other test"),
                record.repeat_command({.suite = test.suite, .attempts = {*attempt}})));
  }
}

void ConsoleReporter::say_failures(const Record& record) {
  const Tests failures = tests_where(record, [](const CaseFinished& test) {
    const bool was_cut_off =
        test.result.outcome == Outcome::not_run && !test.result.message.empty();
    return is_failure(test.result.outcome) || was_cut_off;
  });
  for (auto next = failures.begin(); next != failures.end();) {
    const CaseFinished& first = **next++;

    // One fault in a fixture can fail thousands of cases, so identical failures are shown once.
    const auto is_alike = [&](const CaseFinished& test) {
      return test.suite == first.suite && test.copy == first.copy &&
             test.result.message == first.result.message && test.result.output.empty() &&
             !test.result.began;
    };
    Strings alike;
    while (next != failures.end() && is_alike(**next)) alike.push_back((*next++)->result.name);
    say_details(record, first, alike);
  }
}

void ConsoleReporter::say_slowest(const Record& record, std::size_t most) {
  Tests tests = tests_where(record, [](const auto& test) { return !test.attempts.empty(); });
  std::stable_sort(tests.begin(), tests.end(), [](const auto* left, const auto* right) {
    return left->result.seconds > right->result.seconds;
  });
  if (most != 0 && most < tests.size()) tests.resize(most);
  say("\nslowest:");
  for (const auto* test : tests) {
    say(sformat("{:9.2f} s  {}", test->result.seconds, id_of(*test)));
  }
}

// A benchmark's main figure is the first that its framework gives.
void ConsoleReporter::say_figures(const Record& record) {
  const Tests tests = tests_where(record, [](const CaseFinished& test) {
    return test.result.outcome == Outcome::passed && !test.result.details.figures.empty();
  });
  const std::size_t shown =
      options_.verbosity > 0 ? tests.size() : std::min(tests.size(), most_benchmarks_shown);
  if (shown > 0) say("\nbenchmarks:");
  for (std::size_t i = 0; i < shown; ++i) {
    const std::vector<TestFigure> figures = figures_of(*tests[i], record);
    if (figures.empty()) continue;
    say(sformat("{:>20}  {}", describe_statistics(figures[0].statistics, figures[0].unit),
                id_of(*tests[i])));
  }
  if (shown < tests.size()) say(sformat("  and {} more, which -v shows", tests.size() - shown));
}

void ConsoleReporter::say_remarks(const Record& record) {
  const auto indented = [](std::string_view text) {
    return "    " + replace_all(std::string(trim(text)), "\n", "\n    ");
  };
  const std::size_t count = record.test_warnings.size();
  if (count > 0) say(sformat("\nthe tests gave {}:", count_of(count, "warning")), Colour::yellow);
  std::size_t shown = 0;
  for (const auto& [text, tests] : record.test_warnings) {
    if (shown++ == most_warnings_shown) {
      say(sformat("  and {} more, which --json has", count - most_warnings_shown));
      break;
    }
    say("  in " + (tests.empty() ? "no test" : some_of({tests.begin(), tests.end()}, 3)));
    say(indented(text));
  }
  for (const auto& text : record.summaries) say("\n" + indented(text));
}

void ConsoleReporter::say_skips(const Record& record) {
  std::map<std::string, Strings> ids;  // By reason.
  const auto skipped = [](const auto& test) { return test.result.outcome == Outcome::skipped; };
  for (const auto* test : tests_where(record, skipped)) {
    ids[test->result.message.substr(0, test->result.message.find('\n'))].push_back(id_of(*test));
  }
  for (const auto& [reason, some] : ids) {
    say(sformat("skipped, {}: {}", reason, some_of(some, 3)), Colour::yellow);
  }
}

void ConsoleReporter::say_ending(const Record& record) {
  const RunFinished& end = record.end;
  const Shard& shard = record.facts.shard;
  if (record.facts.shuffle_seed != 0) {
    say(sformat("shuffled as by --shuffle={}", record.facts.shuffle_seed));
  }
  if (shard.count > 1) say(sformat("shard {} of {}", shard.index, shard.count));
  if (!record.facts.part.empty()) say(describe_part(record.facts.part), Colour::yellow);
  const GpuUse& gpu = record.gpu;
  if (!gpu.suites_without.empty()) {
    say(sformat("no GPU was used{}: {}",
                gpu.any_used ? " for " + some_of(gpu.suites_without, 4) : "", gpu.why_without),
        Colour::yellow);
  }
  if (const Strings suites = record.never_opened_gpu(); !suites.empty())
    say(describe_unused_gpus(suites), Colour::yellow);
  for (const Device& device : gpu.gpus.devices) {
    if (!device.fault.empty()) say(device.describe_fault(), Colour::red);
  }
  if (!end.kept.folder.empty()) say(describe_kept(end.kept));
  if (!end.stopped_by.empty()) {
    say((end.signal != 0 ? "interrupted by " : "stopped by ") + end.stopped_by, Colour::red);
  } else if (end.exit_code() == exit_code::nothing_ran) {
    say(end.tally.skipped > 0 ? "every test was skipped, which is not a pass"
                              : "no test was selected",
        Colour::yellow);
  }
  say(end.tally.describe(), colour_of(end.tally));
}

void ConsoleReporter::finish(const Record& record) {
  for (const auto* test : tests_where(record, [](const auto& each) { return each.flaky; })) {
    say_details(record, *test, {});
  }
  say_failures(record);
  say_remarks(record);
  if (options_.verbosity >= 0) say_figures(record);
  if (options_.slowest) say_slowest(record, *options_.slowest);
  say("");
  say_skips(record);
  say_ending(record);
}

void ListReporter::operator()(const Event& event) {
  if (const auto* listed = std::get_if<CaseListed>(&event)) {
    print(*listed);
  } else if (const auto* warning = std::get_if<Warning>(&event)) {
    print_warning(warning->text);
  } else if (const auto* finished = std::get_if<CaseFinished>(&event)) {
    if (finished->result.outcome == Outcome::not_run) return;
    print_note(sformat("{}: cannot list {}\n{}",
                       is_failure(finished->result.outcome) ? "error" : "warning", finished->suite,
                       details_of(finished->result)));
  }
}

void ListReporter::print(const CaseListed& test) {
  listed_any_ = true;
  if (form_ == Form::ids) return print_line(test.id);
  const std::string group = test.gtest_name.substr(0, test.gtest_name.find('.') + 1);
  if (std::exchange(group_, group) != group) print_line(group);
  print_line("  " + test.gtest_name.substr(group.size()));
}

}  // namespace kpack
