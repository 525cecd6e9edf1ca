#include "frameworks/gtest_events.hpp"

#include <charconv>
#include <utility>

#include "base/format.hpp"

namespace kpack {
namespace {

constexpr std::size_t longest_line = std::size_t{64} * 1024;

// Returns the field `name` of a line such as "event=TestEnd&passed=1&elapsed_time=0ms".
std::string field(std::string_view line, std::string_view name) {
  const std::size_t start = line.find(sformat("&{}=", name));
  if (start == std::string_view::npos) return {};
  line.remove_prefix(start + name.size() + 2);
  std::string value(line.substr(0, line.find('&')));
  for (const auto& [code, text] :
       {std::pair{"%0A", "\n"}, {"%26", "&"}, {"%3D", "="}, {"%25", "%"}})
    value = replace_all(std::move(value), code, text);
  return value;
}

// GoogleTest itself starts the message of most failures. The message of a skip is the user's alone.
bool is_of_a_failure(const std::string& message) {
  return matches_any({"Failed", "Failed\n*", "Value of: *", "Expected equality of these values:*",
                      "Expected: *", "The difference between *", "Death test: *",
                      "C++ exception with description *", "Unknown C++ exception thrown *"},
                     message);
}

}  // namespace

void GtestEvents::read(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t end = bytes.find('\n');
    partial_line_ += bytes.substr(0, std::min(end, longest_line - partial_line_.size()));
    if (end == std::string_view::npos) return;
    read_line(partial_line_);
    partial_line_.clear();
    bytes.remove_prefix(end + 1);
  }
}

void GtestEvents::read_line(std::string_view line) {
  const std::string_view event = line.substr(0, line.find('&'));
  const auto name = [&] { return line.substr(line.find('=', event.size()) + 1); };
  if (event == "event=TestStart") {
    lacks_fixtures_ |= fixture_.empty();
    current_ = {fixture_};
    current_.name += name();
    began_ = std::chrono::steady_clock::now();
    ++cases_begun_;
  } else if (event == "event=TestEnd") {
    end_case(line);
  } else if (event == "event=TestPartResult") {
    read_assertion(line);
  } else if (event == "event=TestCaseStart" || event == "event=TestCaseEnd") {
    fixture_ = event == "event=TestCaseStart" ? std::string(name()) + "." : "";
  } else if (event == "event=TestIterationEnd") {
    has_failed_ |= contains(line, "&passed=0");
  }
  has_begun_ |= event == "event=TestProgramStart";
  has_finished_ |= event == "event=TestProgramEnd";
}

void GtestEvents::end_case(std::string_view line) {
  constexpr std::string_view time_mark = "&elapsed_time=";
  const std::size_t at = line.find(time_mark);
  std::uint64_t milliseconds = 0;
  if (at != std::string_view::npos)
    std::from_chars(line.data() + at + time_mark.size(), line.data() + line.size(), milliseconds);
  current_.seconds = static_cast<double>(milliseconds) / 1000;
  const bool has_passed = contains(line, "&passed=1");
  if (!has_passed) {
    kept_bytes_ += current_.message.size();
    failures_ += is_failure(current_.outcome) ? 1 : 0;
  }
  if (!current_.name.empty()) {
    ended_.push_back({names_.add(current_.name).first, current_.seconds, has_passed});
    if (!has_passed) unpassed_.push_back(std::move(current_));
  }
  current_ = {};
}

void GtestEvents::read_assertion(std::string_view line) {
  const std::string message = field(line, "message");
  const std::string file = field(line, "file");
  if (current_.name.empty()) {
    if (!is_of_a_failure(message)) return;
    failed_fixture_ = fixture_;
    return outside_failures_.add(sformat("{}:{}\n{}\n", file, field(line, "line"), trim(message)));
  }
  // GoogleTest passes over the cases of a failed set-up by skipping them with no message.
  if (message.empty() && failed_fixture_ == fixture_) {
    current_.outcome = Outcome::failed;
    current_.began = false;
    current_.message = "it never began: the set-up of its test suite failed";
    return;
  }
  if (is_of_a_failure(message)) current_.outcome = Outcome::failed;
  if (current_.message.size() < longest_line && kept_bytes_ < most_output_kept)
    current_.message += sformat("{}:{}\n{}\n", file, field(line, "line"), trim(message));
}

std::vector<CaseResult> GtestEvents::results(const GtestConsole& console) const {
  std::vector<CaseResult> results;
  results.reserve(names_.size());
  NameIndex places(names_.size());
  auto unpassed = unpassed_.begin();
  for (const auto& [name, seconds, has_passed] : ended_) {
    CaseResult result =
        has_passed ? CaseResult{std::string(names_[name]), Outcome::passed, "", "", seconds}
                   : *unpassed++;
    result.message = trim(result.message);
    const CaseResult* seen = has_passed ? nullptr : console.result_of(result.name);
    if (result.outcome == Outcome::passed) {
      // The console has nothing to add.
    } else if (seen != nullptr && (is_failure(seen->outcome) || is_failure(result.outcome))) {
      result.outcome = Outcome::failed;
      result.output = seen->output;
    } else if (seen != nullptr && seen->outcome == Outcome::skipped) {
      result = *seen;
    } else if (result.outcome == Outcome::not_run) {
      result.message.insert(0, "it failed or skipped, and its program did not say which\n");
    }
    keep_worst(std::move(result), places, results);
  }
  // Before 1.11, a failure in a test suite's set-up does not fail the run.
  const std::string text = outside_failures_.text();
  if (!text.empty() && (has_failed_ || !has_finished_)) {
    results.push_back(
        {"", Outcome::failed, sformat("a set-up or a tear-down failed: {}", trim(text))});
  }
  return results;
}

FrameworkEnd GtestEvents::end(const GtestConsole& console, const std::string& output) const {
  if (current_.name.empty()) {
    if (!fixture_.empty() || cases_begun_ == 0) return EndedInSetUp{.prefix = fixture_};
    return EndedBetweenCases{};
  }
  const auto seen = console.running();
  return EndedInCase{{.name = current_.name,
                      .output = seen && seen->name == current_.name ? seen->output : output,
                      .seconds = seconds_since(began_)}};
}

}  // namespace kpack
