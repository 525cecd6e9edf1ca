#include "base/user_input.hpp"

#include <regex.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/format.hpp"

namespace kpack {
namespace {

constexpr std::size_t longest_compared = 300;

// Returns the fewest edits that turn `word` into `text` or, with `anywhere`, into a part of `text`.
std::size_t edit_distance(std::string_view word, std::string_view text, bool anywhere) {
  std::vector<std::size_t> column(word.size() + 1);
  std::iota(column.begin(), column.end(), 0);
  std::size_t least = word.size();
  for (const char c : text) {
    std::size_t diagonal = std::exchange(column[0], anywhere ? 0 : column[0] + 1);
    for (std::size_t i = 1; i <= word.size(); ++i) {
      const std::size_t replaced = diagonal + (word[i - 1] == c ? 0 : 1);
      diagonal = std::exchange(column[i], std::min({replaced, column[i] + 1, column[i - 1] + 1}));
    }
    least = std::min(least, column.back());
  }
  return anywhere ? least : column.back();
}

// Returns the CMake bracket expression `set` in POSIX syntax. CMake has no character classes, so a
// `[` that POSIX would read as the start of "[:", "[." or "[=" is quoted.
std::string translate_set(std::string_view set) {
  std::string text(set);
  for (const char* start : {"[:", "[.", "[="}) {
    for (auto at = text.find(start, 1); at != std::string::npos; at = text.find(start, at + 5)) {
      text.replace(at, 1, "[.[.]");
    }
  }
  return text;
}

std::string to_posix(std::string_view expression) {
  std::string text;
  for (std::size_t at = 0; at < expression.size(); ++at) {
    char c = expression[at];
    if (c == '[') {
      const std::size_t first = at + (expression.substr(at).starts_with("[^") ? 2 : 1);
      const std::size_t last = std::min(expression.find(']', first + 1), expression.size() - 1);
      text += translate_set(expression.substr(at, last - at + 1));
      at = last;
      continue;
    }
    const bool escaped = c == '\\' && at + 1 < expression.size();
    if (escaped) c = expression[++at];
    if (contains(escaped ? "^$.[]()|*+?{}\\" : "{}", {&c, 1})) text += '\\';
    // `^` and `$` become buffer anchors, or glibc would let them match beside a newline.
    text += escaped || (c != '^' && c != '$') ? std::string(1, c) : c == '^' ? "\\`" : "\\'";
  }
  return text;
}

}  // namespace

std::optional<Strings> shell_words(std::string_view command) {
  Strings parts;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char c = command[at];
    if (quote == 0 && contains(" \t\r\n", {&c, 1})) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) parts.emplace_back();
    const std::string_view next = command.substr(at + 1, 1);
    if (c == '\\' && !next.empty() && (quote == 0 || (quote == '"' && contains("\"\\$`", next)))) {
      parts.back() += command[++at];
    } else if (quote == 0 && (c == '\'' || c == '"')) {
      quote = c;
    } else if (c == quote) {
      quote = 0;
    } else {
      parts.back() += c;
    }
  }
  if (quote != 0) return std::nullopt;
  return parts;
}

std::optional<double> parse_duration(const std::string& text) {
  static const std::map<std::string_view, double> units{{"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}};
  const std::string number = text.substr(0, text.find_first_not_of("0123456789."));
  const auto unit = units.find(std::string_view(text).substr(number.size()));
  char* end = nullptr;
  const double value = std::strtod(number.c_str(), &end);
  if (number.empty() || *end != '\0' || unit == units.end()) return std::nullopt;
  return value * unit->second;
}

std::optional<std::uint64_t> parse_size(const std::string& text) {
  const std::string typed = lower_case(trim(text));
  if (typed == "0") return 0;
  const std::string digits = typed.substr(0, typed.find_first_not_of("0123456789."));
  const std::string unit(trim(std::string_view(typed).substr(digits.size())));
  char* end = nullptr;
  double bytes = std::strtod(digits.c_str(), &end);
  const auto power = unit.empty() ? std::string_view::npos : std::string_view("kmgt").find(unit[0]);
  if (digits.empty() || *end != '\0' || power == std::string_view::npos ||
      !contains(Strings{"", "b", "i", "ib"}, unit.substr(1)))
    return std::nullopt;
  for (std::size_t i = 0; i <= power; ++i) bytes *= contains(unit, "i") ? 1024 : 1000;
  return static_cast<std::uint64_t>(std::min(bytes, 1e18));
}

bool matches_wildcards(std::string_view pattern, std::string_view text) {
  std::size_t in_pattern = 0;
  std::size_t after_star = 0;  // The position in `pattern` after the last `*`, or 0.
  std::size_t star_end = 0;    // The position in `text` where that `*` stops matching.
  for (std::size_t in_text = 0; in_text < text.size();) {
    const char wanted = in_pattern < pattern.size() ? pattern[in_pattern] : '\0';
    if (wanted == '*') {
      after_star = ++in_pattern;
      star_end = in_text;
    } else if (in_pattern < pattern.size() && (wanted == '?' || wanted == text[in_text])) {
      ++in_pattern;
      ++in_text;
    } else if (after_star > 0) {
      in_pattern = after_star;
      in_text = ++star_end;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', in_pattern) == std::string_view::npos;
}

Strings lines_of(std::string text) {
  for (const auto& [from, to] : {std::pair{"\uFEFF", ""}, {"\u00A0", " "}, {"\r\n", "\n"}}) {
    text = replace_all(std::move(text), from, to);
  }
  return split(text, "\r\n");
}

NearestMatch::NearestMatch(std::string_view typed)
    : typed_(lower_case(typed.substr(0, longest_compared))),
      best_score_(std::numeric_limits<std::size_t>::max()) {}

// The user may have typed only part of a name, such as a case without its suite. So candidates are
// ranked by their closest part first, and by the whole name second.
void NearestMatch::offer(std::string_view candidate) {
  const std::string lower = lower_case(candidate.substr(0, longest_compared));
  const std::size_t as_part = edit_distance(typed_, lower, true);
  const bool is_like = 3 * as_part <= typed_.size() && !typed_.empty();
  if (!is_like || as_part * longest_compared > best_score_) return;
  const std::size_t score = as_part * longest_compared + edit_distance(typed_, lower, false);
  if (score >= best_score_) return;
  best_score_ = score;
  best_ = candidate;
}

std::string NearestMatch::hint(std::string_view advice) const {
  if (best_.empty()) return std::string(advice);
  return sformat("did you mean {}? Otherwise, {}", best_, advice);
}

bool matches_cmake_regex(std::string_view expression, const std::string& text) {
  regex_t compiled{};
  if (regcomp(&compiled, to_posix(expression).c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
    throw Error(sformat("\"{}\" is not a regular expression", expression), "correct it");
  }
  const bool found = regexec(&compiled, text.c_str(), 0, nullptr, 0) == 0;
  regfree(&compiled);
  return found;
}

}  // namespace kpack
