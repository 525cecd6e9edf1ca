#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>

#include "frameworks/excerpt.hpp"
#include "frameworks/outcome.hpp"

namespace kpack {

// Follows GoogleTest's console, to tell whose output is whose and where a crash happened.
// A test can forge or silence these markers, so no pass is ever taken from them.
class GtestConsole {
 public:
  enum class Stage { unknown, global_set_up, cases, finished };

  void read(std::string_view output);

  [[nodiscard]] Stage stage() const { return stage_; }
  [[nodiscard]] const std::string& current_case() const { return current_; }
  // The case that began and has not ended.
  [[nodiscard]] std::optional<CaseResult> running() const;
  // It is kept for the cases that did not seem to pass.
  [[nodiscard]] std::string output_of(const std::string& name) const;
  // Test suites whose SetUpTestSuite or TearDownTestSuite is said to have failed.
  [[nodiscard]] const std::set<std::string>& failed_fixtures() const { return failed_fixtures_; }

 private:
  void read_line(std::string_view line);
  void read_line_of_case(std::string_view line);

  std::string partial_line_;
  Stage stage_ = Stage::unknown;
  std::string current_;
  std::chrono::steady_clock::time_point began_;
  Excerpt output_;
  std::unordered_map<std::string, std::string> kept_;
  std::size_t kept_bytes_ = 0;
  std::set<std::string> failed_fixtures_;
};

}  // namespace kpack
