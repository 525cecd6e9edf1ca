// Parsing of what users type: commands, durations, sizes, patterns and misspelt names.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace kpack {

// Splits `command` into words as a POSIX shell would, but expands nothing. Returns nullopt if a
// quote is left open.
std::optional<Strings> shell_words(std::string_view command);

// Returns the seconds that `text` gives, as in "90", "90s", "1.5m" or "2h", or nullopt.
std::optional<double> parse_duration(const std::string& text);

// Returns the bytes that `text` gives, or nullopt. Any size but 0 needs a unit: `5G` and `5 GB` are
// in powers of 1,000, and `5GiB` is in powers of 1,024.
std::optional<std::uint64_t> parse_size(const std::string& text);

// Returns whether `text` matches `pattern`, in which `*` matches any text, `?` matches any byte,
// and every other character matches itself.
bool matches_wildcards(std::string_view pattern, std::string_view text);

// Splits `text` into lines, which may end in LF, CRLF or CR. Drops a byte order mark, and turns
// no-break spaces into spaces.
Strings lines_of(std::string text);

// Finds the closest match to a mistyped word among the candidates that are passed to offer().
class NearestMatch {
 public:
  explicit NearestMatch(std::string_view typed);
  void offer(std::string_view candidate);
  // Returns "did you mean X? Otherwise, " followed by `advice`, or only `advice` if nothing is
  // close.
  [[nodiscard]] std::string hint(std::string_view advice) const;

 private:
  std::string typed_;
  std::string best_;
  std::size_t best_score_;
};

// Returns whether `expression`, in CMake's regular expression syntax, matches anywhere in `text`.
// In that syntax `.` matches a newline, `^` and `$` match only at the ends of the whole text, and
// `\d` is the letter d. Throws if the expression is invalid.
bool matches_cmake_regex(std::string_view expression, const std::string& text);

}  // namespace kpack
