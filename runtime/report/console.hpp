#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "run/events.hpp"

namespace kpack {

// A line for each suite, or each case; then the failures, the reasons for skips, and the tally.
class ConsoleReporter {
 public:
  // `command` is how the user started us, for the line that repeats a failure.
  ConsoleReporter(std::string command, bool verbose);
  void operator()(const Event& event);

 private:
  void finish_case(const CaseFinished& event);
  void finish_run(const RunFinished& event);
  void say(const std::string& text);

  std::string command_;
  bool verbose_;
  bool writable_ = true;
  std::vector<CaseFinished> failures_;
  std::map<std::string, Strings> skips_;  // Ids, by reason.
};

// For --list: ids on standard output and nothing else. Suites that fail to list go to standard
// error.
void print_listing(const Event& event);

}  // namespace kpack
