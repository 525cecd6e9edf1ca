#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace kpack {

// pytest's -k language: words, joined by `and`, `or`, `not` and brackets.
class Expression {
 public:
  // An empty text is always true. A bad one throws Fault::usage.
  explicit Expression(std::string_view text = {});

  [[nodiscard]] bool empty() const { return steps_.empty(); }
  [[nodiscard]] bool evaluate(const std::function<bool(const std::string& word)>& is_true) const;

 private:
  std::vector<std::string> steps_;  // Words and operators, in postfix order.
};

}  // namespace kpack
