// Making sense of what users type.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace kpack {

// Splits a command as a POSIX shell would, but expands nothing. Empty if a quote is left open.
std::optional<Strings> shell_words(std::string_view command);

// Seconds, from a number with `s`, `m` or `h` or without.
std::optional<double> parse_duration(const std::string& text);

// Bytes, from 0 or a number with a unit: `5G` and `5 GB` count in thousands, and `5GiB` in 1,024s.
std::optional<std::uint64_t> parse_size(const std::string& text);

// A pattern in which `*` is any text and `?` any byte, and all else is itself.
bool matches_wildcards(std::string_view pattern, std::string_view text);

// The lines of a text file, without a byte order mark, and ended by LF, CRLF or CR alike.
// No-break spaces become spaces.
Strings lines_of(std::string text);

// Finds, among any number of offers, the one that a mistyped word is most like.
class NearestMatch {
 public:
  explicit NearestMatch(std::string_view typed);
  void offer(std::string_view candidate);
  // "did you mean X? Otherwise, " and then the advice; or just the advice.
  [[nodiscard]] std::string hint(std::string_view advice) const;

 private:
  std::string typed_;
  std::string best_;
  std::size_t best_score_;
};

}  // namespace kpack
