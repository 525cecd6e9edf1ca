#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace kpack {

// An expression of -k or -m: words, joined by `and`, `or`, `not` and brackets.
class Expression {
 public:
  // An empty text is always true. A malformed text throws Fault::usage.
  explicit Expression(std::string_view text = {});

  [[nodiscard]] bool empty() const { return steps_.empty(); }
  // Returns the expression's words in lower case, which is also how `is_true` gets them.
  [[nodiscard]] Strings words() const;
  [[nodiscard]] bool evaluate(const std::function<bool(const std::string& word)>& is_true) const;

 private:
  struct Step {
    enum class Kind { word, negate, both, either } kind;
    std::string word;
  };
  class ExpressionParser;

  std::vector<Step> steps_;  // In postfix order.
};

}  // namespace kpack
