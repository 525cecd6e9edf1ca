#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace kpack {

// The language of pytest's -k and -m: words, joined by `and`, `or`, `not` and brackets.
class Expression {
 public:
  // An empty text is always true. A bad one throws Fault::usage.
  explicit Expression(std::string_view text = {});

  [[nodiscard]] bool empty() const { return steps_.empty(); }
  // Words are in lower case.
  [[nodiscard]] Strings words() const;
  [[nodiscard]] bool evaluate(const std::function<bool(const std::string& word)>& is_true) const;

 private:
  struct Step {
    enum class Kind { word, negate, both, either } kind;
    std::string word;
  };
  class Parser;

  std::vector<Step> steps_;  // In postfix order.
};

}  // namespace kpack
