#include "report/listing.hpp"

#include <utility>

#include "base/format.hpp"
#include "report/summary.hpp"
#include "report/terminal.hpp"

namespace kpack {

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
