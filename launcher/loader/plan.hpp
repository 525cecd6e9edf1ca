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
  // The plan of the running program. It is empty if that cannot be read.
  static Plan read();

  // Null where there is no such record.
  [[nodiscard]] const char* find(Tag tag) const;
  // Takes the first record off a copy of the plan. False at the end.
  bool pop(Record& record);

 private:
  std::string_view records_;
};

}  // namespace kpack::loader
