// Reads the plan that the launcher appended to a program. plan_format.hpp describes the format.
#pragma once

#include <string_view>

#include "loader/plan_format.hpp"

namespace kpack::loader {

struct Record {
  Tag tag{};
  std::string_view key;
  const char* value = nullptr;
};

class Plan {
 public:
  // Returns the running program's plan, or an empty plan if it cannot be read.
  static Plan read();

  // Returns the value of the first record with this tag, or null if there is none.
  [[nodiscard]] const char* find(Tag tag) const;
  // Moves the first record into `record`, or returns false if none is left. To loop over a plan,
  // call this on a copy.
  bool pop(Record& record);

 private:
  std::string_view records_;
};

}  // namespace kpack::loader
