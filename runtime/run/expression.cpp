#include "run/expression.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/user_input.hpp"

namespace kpack {
namespace {

constexpr int deepest_nesting = 200;
constexpr std::string_view space = " \t\r\n";

}  // namespace

class Expression::ExpressionParser {
 public:
  explicit ExpressionParser(std::string_view text) : text_(text) { advance(); }

  std::vector<Step> parse() {
    if (!token_.empty()) either(0);
    if (!token_.empty()) throw expected("'and', 'or' or the end");
    return steps_;
  }

 private:
  void either(int depth) {
    for (both(depth); accept("or"); steps_.push_back({Step::Kind::either})) both(depth);
  }

  void both(int depth) {
    for (operand(depth); accept("and"); steps_.push_back({Step::Kind::both})) operand(depth);
  }

  void operand(int depth) {
    if (depth > deepest_nesting) throw expected(sformat("at most {} levels", deepest_nesting));
    if (accept("not")) {
      operand(depth + 1);
      steps_.push_back({Step::Kind::negate});
    } else if (accept("(")) {
      either(depth + 1);
      if (!accept(")")) throw expected("')'");
    } else if (token_.empty() || token_ == "and" || token_ == "or" || token_ == ")") {
      throw expected("a word, 'not' or '('");
    } else {
      check_word();
      steps_.push_back({Step::Kind::word, lower_case(token_)});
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
    NearestMatch nearest(token_);
    for (const char* word : {"and", "or", "not"}) {
      if (token_ != word) nearest.offer(word);
    }
    return usage_error(
        sformat("bad expression \"{}\": expected {} at column {}", text_, what, start_ + 1),
        nearest.hint("join words with and, or, not and brackets: 'gemm and not large'"));
  }

  std::string_view text_;
  std::string_view token_;
  std::size_t start_ = 0;
  std::vector<Step> steps_;
};

Expression::Expression(std::string_view text) : steps_(ExpressionParser(text).parse()) {}

Strings Expression::words() const {
  Strings found;
  for (const Step& step : steps_) {
    if (step.kind == Step::Kind::word) found.push_back(step.word);
  }
  return found;
}

bool Expression::evaluate(const std::function<bool(const std::string& word)>& is_true) const {
  std::vector<bool> values{true};
  for (const Step& step : steps_) {
    const bool top = values.back();
    if (step.kind == Step::Kind::negate) {
      values.back() = !top;
    } else if (step.kind != Step::Kind::word) {
      values.pop_back();
      values.back() = step.kind == Step::Kind::both ? values.back() && top : values.back() || top;
    } else {
      values.push_back(is_true(step.word));
    }
  }
  return values.back();
}

}  // namespace kpack
