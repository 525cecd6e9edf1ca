#include "frameworks/gtest_console.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"

namespace kpack {
namespace {

constexpr std::size_t longest_line = std::size_t{64} * 1024;

constexpr std::string_view run_marker = "[ RUN      ] ";
constexpr std::string_view failed_marker = "[  FAILED  ] ";
constexpr std::array<std::pair<std::string_view, Outcome>, 3> end_markers{{
    {"[       OK ] ", Outcome::passed},
    {failed_marker, Outcome::failed},
    {"[  SKIPPED ] ", Outcome::skipped},
}};

// A marker need not start its line, since a test's own output may lack its last newline.
// The name may be followed by the case's time, its parameter, or the name of a failed set-up.
std::string name_after(std::string_view marker, std::string_view line) {
  const auto at = line.rfind(marker);
  if (at == std::string_view::npos) return {};
  line = trim(line.substr(at + marker.size()));
  if (line.ends_with(" ms)")) line = line.substr(0, line.rfind(" ("));
  return std::string(
      line.substr(0, std::min(line.find(", where "), line.find(": SetUpTestSuite"))));
}

}  // namespace

void GtestConsole::read(std::string_view output) {
  for (auto end = output.find('\n'); end != std::string_view::npos; end = output.find('\n')) {
    partial_line_ += output.substr(0, end + 1);
    read_line(partial_line_);
    partial_line_.clear();
    output.remove_prefix(end + 1);
  }
  partial_line_ += output;
  if (partial_line_.size() > 2 * longest_line) {  // Keep the end, where a marker would be.
    const std::size_t excess = partial_line_.size() - longest_line;
    if (!current_.empty()) output_.add(std::string_view(partial_line_).substr(0, excess));
    partial_line_.erase(0, excess);
  }
}

void GtestConsole::read_line(std::string_view line) {
  if (!current_.empty()) return read_line_of_case(line);

  if (std::string name = name_after(run_marker, line); !name.empty()) {
    stage_ = Stage::cases;
    said_before_.emplace(name.substr(0, name.find('.')), last_said_);
    current_ = std::move(name);
    ++cases_begun_;
    began_ = std::chrono::steady_clock::now();
    output_ = {};
  } else if (contains(line, "[----------] ")) {
    if (stage_ == Stage::global_set_up) said_before_[""] = last_said_;
    last_said_.clear();
    stage_ = contains(line, "] Global test environment set-up")      ? Stage::global_set_up
             : contains(line, "] Global test environment tear-down") ? Stage::global_tear_down
                                                                     : Stage::cases;
  } else if (contains(line, "[==========] ") && contains(line, " ran.")) {
    stage_ = Stage::finished;
  } else if (contains(line, failed_marker)) {
    read_late_failure(line);
  } else if (!trim(line).empty()) {
    last_said_ = last_line_of(line);
  }
}

void GtestConsole::read_line_of_case(std::string_view line) {
  for (const auto& [marker, outcome] : end_markers) {
    if (name_after(marker, line) != current_) continue;
    CaseResult result{
        .name = std::exchange(current_, ""), .outcome = outcome, .seconds = seconds_in_case()};
    if (outcome != Outcome::passed && kept_bytes_ < most_output_kept) {
      output_.add(line.substr(0, line.rfind(marker)));
      result.output = output_.text();
      kept_bytes_ += result.output.size();
    }
    return record(std::move(result));
  }
  output_.add(line);
}

// Reads a failure marker outside any case. If a case forged its end marker, the true marker comes
// later, and the summary names each failure again.
void GtestConsole::read_late_failure(std::string_view line) {
  const std::string name = name_after(failed_marker, line);
  if (contains(line, ": SetUpTestSuite or TearDownTestSuite")) {
    failed_fixtures_.insert(name);
  } else if (places_.contains(name)) {
    record({name, Outcome::failed});
  }
}

// If a case is repeated, its first failure stands.
void GtestConsole::record(CaseResult result) {
  if (result.outcome == Outcome::failed) {
    result.message = "GoogleTest's console says that it failed";
  }
  if (result.outcome == Outcome::skipped) result.message = last_line_of(result.output);
  const auto [place, is_new] = places_.emplace(result.name, ended_.size());
  if (is_new) ended_.emplace_back();
  if (ended_[place->second].outcome != Outcome::failed) ended_[place->second] = std::move(result);
}

double GtestConsole::seconds_in_case() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began_).count();
}

std::optional<CaseResult> GtestConsole::running() const {
  if (current_.empty()) return std::nullopt;
  Excerpt output = output_;
  output.add(partial_line_);
  return CaseResult{.name = current_, .output = output.text(), .seconds = seconds_in_case()};
}

std::string GtestConsole::reason_for_skip(const std::string& fixture) const {
  const auto said = said_before_.find(ended_.empty() ? "" : fixture);
  return said != said_before_.end() ? said->second : "";
}

const CaseResult* GtestConsole::result_of(const std::string& name) const {
  const auto place = places_.find(name);
  return place != places_.end() ? &ended_[place->second] : nullptr;
}

}  // namespace kpack
