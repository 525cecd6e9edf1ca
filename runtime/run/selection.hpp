#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "run/expression.hpp"

namespace kpack {

// Which tests the user asked for. A test must be named by an id, if there are any, and match -k.
class Selection {
 public:
  Selection() = default;
  // An id may also be the start of others, up to a `/`, a `::` or a `.` in a case's name.
  Selection(const Strings& ids, std::string_view keywords);

  [[nodiscard]] bool is_everything() const { return ids_.empty() && keywords_.empty(); }
  // Whether an id could name something in the suite. This needs no list of its cases.
  [[nodiscard]] bool may_select(std::string_view suite) const;
  // Also notes which ids name the test.
  bool select(std::string_view suite, std::string_view name);
  // Notes the ids that point into a suite whose cases cannot be known.
  void excuse(std::string_view suite);
  // Throws Fault::usage for an id that has named nothing.
  void check_ids_matched() const;

 private:
  struct Id {
    std::string typed;
    std::string text;
    bool matched = false;
  };

  std::vector<Id> ids_;
  Expression keywords_;
};

}  // namespace kpack
