#include "run/misses.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "run/verdicts.hpp"

namespace kpack {
namespace {

constexpr std::size_t most_shown = 5;

std::string describe(const std::string& subject, const std::vector<Diagnostic>& misses) {
  Strings lines;
  for (const auto& [problem, remedy] : misses)
    lines.push_back(sformat("{} {}\n  hint: {}", subject, problem, remedy));
  if (misses.size() > most_shown) lines.back() = "and it needed more that was left out";
  return join(lines, "\n");
}

void charge(const std::string& message, bool never_ran, CaseResult& result) {
  result.message = is_failure(result.outcome) ? message + "\n" + result.message : message;
  if (!is_failure(result.outcome)) result.outcome = Outcome::failed;
  if (never_ran) result.outcome = Outcome::not_started;
}

}  // namespace

std::vector<Miss> read_misses(const std::string& folder) {
  std::vector<Miss> misses;
  for (const auto& name : try_list_folder(folder)) {
    const std::string link = join_path(folder, name);
    const std::string target = read_link(link).value_or("");
    if (target.empty()) continue;
    misses.push_back({static_cast<MissKind>(target[0]), target.substr(1),
                      static_cast<pid_t>(whole_number(name.substr(0, name.find('.'))).value_or(0)),
                      !name.ends_with(unawaited_suffix), link});
  }
  std::ranges::sort(misses, {}, &Miss::path);
  return misses;
}

void MissLog::add(const Miss& miss, const std::string& running, const ExplainMiss& explain) {
  std::vector<Diagnostic>& known = by_case_[running];
  if (known.size() > most_shown) return;
  const Diagnostic diagnostic = explain(miss);
  if (!contains(known, diagnostic)) known.push_back(diagnostic);
  if (miss.kind == MissKind::not_started) could_not_start_ = true;
}

void MissLog::apply(const std::string& suite, const Request& request, ProcessReport& report) const {
  if (by_case_.empty()) return;
  if (request.lists()) {  // The list may lack cases.
    if (asks_to_skip(report)) report.ending.number = exit_code::failure;
    report.framework_end = EndedElsewhere{describe(", and", by_case_.begin()->second)};
    report.listed.reset();
    return;
  }
  const bool never_ran = could_not_start_ && report.ending.exited_with(exit_code::test_not_loaded);
  for (const auto& [name, misses] : by_case_) {
    bool is_charged = false;
    for (CaseResult& result : report.results) {
      if ((!name.empty() && result.name != name) || result.outcome == Outcome::not_run) continue;
      const std::string message =
          describe(name == result.name ? test_id(suite, name) : "the process of this test", misses);
      charge(message, never_ran, result);
      if (result.output.empty() && report.results.size() == 1) result.output = report.output;
      is_charged = true;
    }
    if (!is_charged)
      report.results.push_back({"", Outcome::failed, describe(test_id(suite, name), misses)});
  }
}

}  // namespace kpack
