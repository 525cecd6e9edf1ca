#pragma once

#include <string>

#include "run/events.hpp"

namespace kpack {

// The reporter for --list. It prints only tests on standard output, and reports suites that cannot
// be listed on standard error.
class ListReporter {
 public:
  enum class Form { ids, gtest };
  explicit ListReporter(Form form) : form_(form) {}

  void operator()(const Event& event);
  [[nodiscard]] bool listed_any() const { return listed_any_; }

 private:
  void print(const CaseListed& test);

  Form form_;
  bool listed_any_ = false;
  std::string group_;
};

}  // namespace kpack
