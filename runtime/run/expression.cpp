#include "run/expression.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace kpack {
namespace {

constexpr int deepest_nesting = 200;
constexpr std::string_view space = " \t\r\n";

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) { advance(); }

  Strings parse() {
    if (!token_.empty()) either(0);
    if (!token_.empty()) throw expected("'and', 'or' or the end");
    return steps_;
  }

 private:
  void either(int depth) {
    for (both(depth); accept("or"); steps_.emplace_back("or")) both(depth);
  }

  void both(int depth) {
    for (operand(depth); accept("and"); steps_.emplace_back("and")) operand(depth);
  }

  void operand(int depth) {
    if (depth > deepest_nesting) throw expected(sformat("at most {} levels", deepest_nesting));
    if (accept("not")) {
      operand(depth + 1);
      steps_.emplace_back("not");
    } else if (accept("(")) {
      either(depth + 1);
      if (!accept(")")) throw expected("')'");
    } else if (token_.empty() || token_ == "and" || token_ == "or" || token_ == ")") {
      throw expected("a word, 'not' or '('");
    } else {
      check_word();
      steps_.emplace_back(token_);
      advance();
    }
  }

  // As a word, `a|b` or `Gemm.*` would match nothing, and `not` before it would select all.
  void check_word() const {
    if (token_.find_first_of("*?|&!\"'") != std::string_view::npos) {
      throw expected("a plain part of a name, with no wildcard, quote or sign");
    }
  }

  bool accept(std::string_view token) {
    if (token_ != token) return false;
    advance();
    return true;
  }

  void advance() {
    start_ = std::min(text_.find_first_not_of(space, start_ + token_.size()), text_.size());
    const std::string_view rest = text_.substr(start_);
    token_ = rest.substr(0, std::max<std::size_t>(1, rest.find_first_of(" \t\r\n()")));
  }

  [[nodiscard]] Error expected(std::string_view what) const {
    return usage_error(
        sformat("bad expression \"{}\": expected {} at column {}", text_, what, start_ + 1),
        "join parts of names with and, or, not and brackets: 'gemm and not large'");
  }

  std::string_view text_;
  std::string_view token_;
  std::size_t start_ = 0;
  Strings steps_;
};

}  // namespace

Expression::Expression(std::string_view text) : steps_(Parser(text).parse()) {}

bool Expression::evaluate(const std::function<bool(const std::string& word)>& is_true) const {
  std::vector<bool> values{true};
  for (const std::string& step : steps_) {
    const bool top = values.back();
    if (step == "not") {
      values.back() = !top;
    } else if (step == "and" || step == "or") {
      values.pop_back();
      values.back() = step == "and" ? values.back() && top : values.back() || top;
    } else {
      values.push_back(is_true(step));
    }
  }
  return values.back();
}

}  // namespace kpack
