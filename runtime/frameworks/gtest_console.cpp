#include "frameworks/gtest_console.hpp"

#include "base/text.hpp"

namespace kpack {
namespace {

constexpr std::size_t longest_line = std::size_t{64} * 1024;
constexpr std::size_t most_kept = std::size_t{32} * 1024 * 1024;

constexpr std::string_view run_marker = "[ RUN      ] ";
constexpr std::string_view ok_marker = "[       OK ] ";
constexpr std::string_view failed_marker = "[  FAILED  ] ";
constexpr std::string_view skipped_marker = "[  SKIPPED ] ";

// A marker need not start its line, since a test's own output may lack its last newline.
std::string_view name_after(std::string_view marker, std::string_view line) {
  const auto at = line.rfind(marker);
  if (at == std::string_view::npos) return {};
  line.remove_prefix(at + marker.size());
  return line.substr(0, line.find_first_of(" ,:\r\n"));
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

  if (const auto name = name_after(run_marker, line); !name.empty()) {
    stage_ = Stage::cases;
    current_ = name;
    began_ = std::chrono::steady_clock::now();
    output_ = {};
  } else if (contains(line, "[----------] Global test environment set-up")) {
    stage_ = Stage::global_set_up;
  } else if (contains(line, "[----------] ")) {
    stage_ = Stage::cases;
  } else if (contains(line, "[==========] ") && contains(line, " ran.")) {
    stage_ = Stage::finished;
  } else if (stage_ == Stage::finished && contains(line, ": SetUpTestSuite or TearDownTestSuite")) {
    failed_fixtures_.emplace(name_after(failed_marker, line));
  }
}

void GtestConsole::read_line_of_case(std::string_view line) {
  for (const std::string_view marker : {ok_marker, failed_marker, skipped_marker}) {
    if (name_after(marker, line) != current_) continue;
    if (marker != ok_marker && kept_bytes_ < most_kept) {
      output_.add(line.substr(0, line.rfind(marker)));
      kept_bytes_ += (kept_[current_] = output_.text()).size();
    }
    current_.clear();
    return;
  }
  output_.add(line);
}

std::optional<CaseResult> GtestConsole::running() const {
  if (current_.empty()) return std::nullopt;
  Excerpt output = output_;
  output.add(partial_line_);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - began_;
  return CaseResult{.name = current_, .output = output.text(), .seconds = elapsed.count()};
}

std::string GtestConsole::output_of(const std::string& name) const {
  const auto found = kept_.find(name);
  return found != kept_.end() ? found->second : "";
}

}  // namespace kpack
