// The adapter for a program that prints the Test Anything Protocol. The program has one result,
// whose message names the test points that failed. Only the standard output is read as TAP.
//
// Meson and Automake read TAP differently, so each has a reader here, and the default is Meson's.
// Judging::options may have these words:
//   automake       Read as Automake's tap-driver.sh does.
//   ignore-exit    With automake: the exit status does not count.
//   merge          The standard error is read as TAP too.
//   in-order       Test points must come in the order of their numbers, as an older Meson demands.
//   exit-is-error  A bad exit status fails a test that is expected to fail, as in an older Meson.
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <limits>

#include "base/format.hpp"
#include "frameworks/framework.hpp"
#include "frameworks/process_output.hpp"

namespace kpack {
namespace {

constexpr std::size_t longest_line = std::size_t{1024} * 1024;
constexpr std::size_t longest_quote = 200;
constexpr std::size_t most_problems_named = 20;
constexpr std::string_view digits = "0123456789";
constexpr std::string_view blanks = " \t";
constexpr std::string_view spaces = " \t\r\f\v";

// Removes from the start of `text` all the characters that are in `set`, and returns them.
std::string_view take_all(std::string_view& text, std::string_view set) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(set));
  text.remove_prefix(taken.size());
  return taken;
}

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<std::uint64_t> take_number(std::string_view& text) {
  const std::string_view number = take_all(text, digits);
  if (number.empty()) return std::nullopt;
  return whole_number(number).value_or(std::numeric_limits<std::uint64_t>::max());
}

bool starts_with_word(std::string_view text) {
  return !text.empty() &&
         (std::isalnum(static_cast<unsigned char>(text[0])) != 0 || text[0] == '_');
}

enum class Directive { none, skip, todo };

// Reads the directive that starts `text`, as in " # TODO later". For Meson, SKIPPED is SKIP too.
Directive directive_at(std::string_view text, bool skip_may_go_on) {
  take_all(text, spaces);
  if (!take(text, "#")) return Directive::none;
  take_all(text, spaces);
  const std::string word = lower_case(text.substr(0, 4));
  const bool goes_on = starts_with_word(text.substr(word.size()));
  if (word == "skip" && (skip_may_go_on || !goes_on)) return Directive::skip;
  return word == "todo" && !goes_on ? Directive::todo : Directive::none;
}

// What the two readers share: the plan, the counts and the problems.
class TapReader {
 public:
  explicit TapReader(Judging rules) : rules_(std::move(rules)) {}
  TapReader(const TapReader&) = delete;
  TapReader& operator=(const TapReader&) = delete;
  virtual ~TapReader() = default;

  void read(std::string_view output) {
    while (!output.empty()) {
      const std::size_t end = output.find('\n');
      line_ += output.substr(0, std::min(end, longest_line - line_.size()));
      if (end == std::string_view::npos) return;
      end_line();
      output.remove_prefix(end + 1);
    }
  }

  // Returns the result of a program that has exited or was killed by a signal.
  CaseResult conclude(const Ending& ending) {
    CaseResult result = judge(ending);
    if (result.outcome == Outcome::failed && ending.kind == Ending::Kind::signalled)
      result.outcome = Outcome::crashed;
    if (result.outcome == Outcome::skipped && !result.is_expected_failure) {
      result.message = skip_.empty() ? "the program printed no TAP test point" : skip_;
    } else {
      result.message = account();
    }
    return result;
  }

  // The problems, one on each line, and then the counts.
  [[nodiscard]] std::string account() const {
    Strings lines = problems_;
    if (problem_count_ > lines.size())
      lines.push_back(sformat("and {} more", problem_count_ - lines.size()));
    lines.push_back(sformat("{}: {} passed, {} failed, {} skipped, {} failed as expected",
                            count_of(points_, "test point"), passed_, failed_, skipped_,
                            expected_));
    return join(lines, "\n");
  }

 protected:
  virtual void read_line(std::string_view line) = 0;
  virtual CaseResult judge(const Ending& ending) = 0;

  void end_line() {
    // The part of the line that was dropped may have had a directive.
    const bool is_cut_point = line_.size() == longest_line && line_.starts_with("ok");
    read_line(line_);
    if (is_cut_point) error(sformat("a test point is longer than {}", human_size(longest_line)));
    line_.clear();
  }

  [[nodiscard]] bool has(const char* option) const { return contains(rules_.options, option); }
  [[nodiscard]] std::string quote() const {
    return printable(trim(line_).substr(0, longest_quote));
  }

  void error(std::string problem) {
    if (++problem_count_ <= most_problems_named) problems_.push_back(std::move(problem));
    ends_in_error_ = true;
  }

  void fail_point(std::string_view remark) {
    ++failed_;
    error(quote() + std::string(remark));
    ends_in_error_ = false;
  }

  // `will_fail` inverts a test point that has no directive.
  void count_point(bool is_ok, Directive directive, bool will_fail) {
    if (is_ok && directive == Directive::skip) {
      if (skipped_++ == 0) skip_ = quote();
    } else if (directive != Directive::todo && !will_fail) {
      if (!is_ok) return fail_point("");
      ++passed_;
    } else {
      if (is_ok) return fail_point(" (it was meant to fail)");
      ++expected_;
    }
  }

  void take_plan(std::uint64_t count) {
    if (plan_) return error("there is a second plan: " + quote());
    plan_ = count;
    is_plan_late_ = points_ > 0;
    if (count == 0) skip_ = quote();
  }

  void check_count() {
    if (plan_ && *plan_ != points_)
      error(sformat("the plan has {}, and {} ran", count_of(*plan_, "test point"), points_));
  }

  void bail_out() {
    has_bailed_out_ = true;
    error(quote());
  }

  Judging rules_;
  std::string line_;
  std::optional<std::uint64_t> plan_;
  bool is_plan_late_ = false;
  bool has_bailed_out_ = false;
  bool ends_in_error_ = false;  // The latest problem is something other than a failed test point.
  std::uint64_t points_ = 0;
  std::uint64_t passed_ = 0;
  std::uint64_t failed_ = 0;
  std::uint64_t skipped_ = 0;
  std::uint64_t expected_ = 0;
  std::uint64_t problem_count_ = 0;
  Strings problems_;
  std::string skip_;  // The line that says why nothing ran.
};

// Meson needs no plan, knows version lines and YAML blocks, and applies should_fail to the whole.
class MesonReader : public TapReader {
 public:
  using TapReader::TapReader;

 private:
  void read_line(std::string_view line) override {
    ++lines_;
    if (is_yaml(line)) return;
    if (take(line, "ok")) return read_point(true, line);
    if (take(line, "not ok")) return read_point(false, line);
    if (take(line, "Bail out!")) return bail_out();
    if (take(line, "1..")) return read_plan(line);
    if (take(line, "TAP version ")) read_version(line);
  }

  // From version 13 on, a test point may be followed by an indented block from "---" to "...".
  bool is_yaml(std::string_view line) {
    std::string_view text = line;
    const std::string_view indent = take_all(text, spaces);
    if (std::exchange(is_after_point_, false) && allows_yaml_ && text.starts_with("---")) {
      yaml_indent_ = indent;
      return !indent.empty();
    }
    if (yaml_indent_.empty()) return false;
    if (!indent.empty() && text.starts_with("...")) {
      yaml_indent_.clear();
    } else if (!line.starts_with(yaml_indent_)) {
      break_off_yaml();
      return false;
    }
    return true;
  }

  void break_off_yaml() {
    error(sformat("a YAML block has no end at line {}", lines_));
    yaml_indent_.clear();
  }

  void read_point(bool is_ok, std::string_view rest) {
    if (std::exchange(is_plan_late_, false)) error("a test point follows the closing plan");
    ++points_;
    take_all(rest, spaces);
    number_ = take_number(rest).value_or(number_ + 1);
    highest_ = std::max(highest_, number_);
    if (has("in-order")) {
      if (number_ != points_) error(quote() + " (out of order)");
      number_ = highest_ = points_;
    } else if (plan_ && number_ > *plan_) {
      error(quote() + " (not in the plan)");
    }
    rest.remove_prefix(std::min(rest.find('#'), rest.size()));
    count_point(is_ok, directive_at(rest, true), false);
    is_after_point_ = true;
  }

  void read_plan(std::string_view rest) {
    const auto count = take_number(rest);
    if (!count) return;
    const Directive directive = directive_at(rest, true);
    if (directive == Directive::todo || (directive == Directive::skip && *count > 0))
      error("the plan cannot have this directive: " + quote());
    take_plan(*count);
  }

  void read_version(std::string_view rest) {
    constexpr std::uint64_t first_to_be_named = 13;
    const auto version = take_number(rest);
    if (!version) return;
    if (lines_ != 1) return error(quote() + " is not the first line");
    allows_yaml_ = *version >= first_to_be_named;
    if (!allows_yaml_) error(quote() + " names a version before 13");
  }

  CaseResult judge(const Ending& ending) override {
    if (!line_.empty()) end_line();
    if (!yaml_indent_.empty()) break_off_yaml();
    if (!has_bailed_out_) {
      check_count();
      if (plan_.value_or(points_) == points_ && highest_ != points_)
        error(sformat("the highest number of {} is {}", count_of(points_, "test point"), highest_));
    }
    if (!ending.exited_with(0)) {
      const bool is_explained = problem_count_ > 0 && !ends_in_error_ && !has("exit-is-error");
      error("the program " + ending.describe());
      ends_in_error_ = !is_explained;
    }
    if (problem_count_ == 0 && skipped_ == points_) return {.outcome = Outcome::skipped};
    if (rules_.will_fail && problem_count_ == 0) error("the program was meant to fail");
    if (problem_count_ == 0) return {.outcome = Outcome::passed};
    if (!rules_.will_fail || ends_in_error_) return {.outcome = Outcome::failed};
    return {.outcome = Outcome::skipped, .is_expected_failure = true};
  }

  std::uint64_t lines_ = 0;
  std::uint64_t number_ = 0;  // Of the latest test point.
  std::uint64_t highest_ = 0;
  bool allows_yaml_ = false;
  bool is_after_point_ = false;
  std::string yaml_indent_;  // Empty outside a YAML block.
};

// Automake needs a plan, stops reading at "Bail out!", and applies XFAIL_TESTS to each test point.
class AutomakeReader : public TapReader {
 public:
  using TapReader::TapReader;

 private:
  void read_line(std::string_view line) override {
    if (has_bailed_out_) return;
    const bool is_ok = take(line, "ok");
    if (is_ok || take(line, "not ok")) {
      if (!starts_with_word(line)) read_point(is_ok, line);
    } else if (take(line, "1..")) {
      const auto count = take_number(line);
      take_all(line, blanks);
      if (count && (line.empty() || (*count == 0 && line.starts_with('#')))) take_plan(*count);
    } else {
      take_all(line, blanks);
      if (line.starts_with("Bail out!")) bail_out();
    }
  }

  // A directive that ends the line wins over an earlier one. A backslash escapes the "#".
  static Directive directive_in(std::string_view text) {
    std::size_t found = std::string_view::npos;
    for (auto at = text.find('#'); at != std::string_view::npos; at = text.find('#', at + 1)) {
      if (directive_at(text.substr(at), false) == Directive::none) continue;
      if (found == std::string_view::npos || trim(text.substr(at + 1)).size() == 4) found = at;
    }
    if (found == std::string_view::npos) return Directive::none;
    const std::size_t backslashes = found - (text.substr(0, found).find_last_not_of('\\') + 1);
    return backslashes % 2 == 0 ? directive_at(text.substr(found), false) : Directive::none;
  }

  void read_point(bool is_ok, std::string_view rest) {
    ++points_;
    take_all(rest, blanks);
    const auto number = take_number(rest);
    if (is_plan_late_) return fail_point(" (after the closing plan)");
    if (plan_ && points_ > *plan_) return fail_point(" (not in the plan)");
    if (number && !starts_with_word(rest) && *number != points_)
      return fail_point(" (out of order)");
    count_point(is_ok, directive_in(rest), rules_.will_fail);
  }

  CaseResult judge(const Ending& ending) override {
    if (!has_bailed_out_) {
      if (!plan_) error("the program printed no plan");
      check_count();
    }
    if (!has_bailed_out_ && !has("ignore-exit")) {
      // The driver appends the exit status to the output, and cannot find it after other text.
      if (!trim(line_).empty()) error("the last line has no newline: " + quote());
      if (!ending.exited_with(0)) error("the program " + ending.describe());
    }
    if (problem_count_ > 0) return {.outcome = Outcome::failed};
    if (skipped_ == points_) return {.outcome = Outcome::skipped};
    if (rules_.will_fail) return {.outcome = Outcome::skipped, .is_expected_failure = true};
    return {.outcome = Outcome::passed};
  }
};

// Carries a program's standard error. A file would not do, since `>/dev/stderr` empties a file.
class ErrorPipe {
 public:
  // Returns the descriptor for the program.
  int open() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw os_error("make", "a pipe");
    ours_ = Fd(ends[0], "a pipe");
    theirs_ = Fd(ends[1], "a pipe");
    fcntl(ours_.get(), F_SETPIPE_SZ, 4 * piece);
    return theirs_.get();
  }

  // Returns what has come since the last call. The runner does not wake for this pipe, so a program
  // that writes much is given a moment to write more.
  std::string read() {
    constexpr int most_pieces = 256;
    theirs_ = {};
    Excerpt fresh;
    std::size_t total = 0;
    pollfd ready{.fd = ours_.get(), .events = POLLIN};
    for (int round = 0; round < most_pieces && poll(&ready, 1, total >= piece / 2 ? 1 : 0) > 0;
         ++round) {
      std::string bytes(piece, '\0');
      const ssize_t count = ::read(ours_.get(), bytes.data(), piece);
      if (count <= 0) break;
      bytes.resize(static_cast<std::size_t>(count));
      total += bytes.size();
      fresh.add(bytes);
      whole_.add(bytes);
    }
    return fresh.text();
  }

  [[nodiscard]] std::string whole() const { return whole_.text(); }

 private:
  static constexpr std::size_t piece = std::size_t{64} * 1024;

  Fd ours_;
  Fd theirs_;
  Excerpt whole_;
};

class TapSession : public Session {
 public:
  TapSession(const Request& request, const std::string& /*scratch*/, Command& command) {
    add_arguments(command, request.arguments);
    const Judging rules = request.judging != nullptr ? *request.judging : Judging{};
    skip_codes_ = rules.skip_codes;
    if (contains(rules.options, "automake")) {
      reader_ = std::make_unique<AutomakeReader>(rules);
    } else {
      reader_ = std::make_unique<MesonReader>(rules);
    }
    command.late_output = LateOutput::awaited;  // Both harnesses read to the output's end.
    if (!contains(rules.options, "merge")) command.errors = errors_.open();
  }

  void read(std::string_view output) override { reader_->read(output); }
  std::string poll_files() override { return errors_.read(); }

  void finish(ProcessReport& report) override {
    poll_files();
    if (const std::string errors = errors_.whole(); !errors.empty()) {
      report.output +=
          (report.output.empty() || report.output.ends_with('\n') ? "" : "\n") + errors;
    }
    report.framework_end = Finished{.exit_code_explained = true};

    const Ending& ending = report.ending;
    CaseResult& result = report.results.emplace_back(result_of_program(report));
    if (ending.kind == Ending::Kind::exited && contains(skip_codes_, ending.number)) {
      result.outcome = Outcome::skipped;
    } else if (ending.kind == Ending::Kind::timed_out) {
      result.message += "\n" + reader_->account();
    } else if (ending.kind == Ending::Kind::exited || ending.kind == Ending::Kind::signalled) {
      result = reader_->conclude(ending);
      result.seconds = report.seconds;
      if (result.outcome != Outcome::passed) result.output = report.output;
    }
  }

 private:
  std::unique_ptr<TapReader> reader_;
  std::vector<int> skip_codes_;  // The user's, from kpack.toml.
  ErrorPipe errors_;
};

}  // namespace

const Framework& tap_framework() {
  static const Framework framework{
      .name = "tap", .title = "TAP", .start = start_session<TapSession>, .has_cases = false};
  return framework;
}

}  // namespace kpack
