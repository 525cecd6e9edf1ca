#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kpack {

using Strings = std::vector<std::string>;

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

template <typename Range, typename Value>
requires(!std::is_convertible_v<const Range&, std::string_view>) bool contains(const Range& range,
                                                                               const Value& value) {
  return std::find(range.begin(), range.end(), value) != range.end();
}

// Parses `text` as a decimal number. Returns nullopt if it has a non-digit, is empty or overflows.
std::optional<std::uint64_t> whole_number(std::string_view text);

// Splits `text` at every character that is in `separators`, and keeps empty parts.
Strings split(std::string_view text, std::string_view separators);
// Splits `text` at spaces and tabs, and drops empty parts.
Strings words(std::string_view text);
std::string join(const Strings& parts, std::string_view separator);
std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);

// Returns whether `text` matches the shell pattern `pattern`, in which `*` also matches `/`.
bool matches_glob(const std::string& pattern, const std::string& text);
bool matches_any(const Strings& patterns, const std::string& text);

// Returns whether the dotted version `left` is older than `right`. For example, 2.9 is older than
// 2.17, and "" is older than any version.
bool is_older_version(std::string_view left, std::string_view right);

// Formats `bytes` in powers of 1,000, as in "732.0 MB".
std::string human_size(std::uint64_t bytes);
// Returns `count` with the singular or plural of `noun`: "1 suite", "2 suites", "2 libraries".
std::string count_of(std::size_t count, std::string_view noun);
// Lists the first `most` of `names` and counts the rest, as in "a, b and 3 more".
std::string some_of(const Strings& names, std::size_t most = 6);
// Quotes `word`, if necessary, so that a POSIX shell reads it as one word.
std::string shell_quote(std::string_view word);

// Returns the length of the UTF-8 character that starts `text`, or 0 if it is not well formed.
std::size_t utf8_length(std::string_view text);
// Returns `text` with control characters and invalid UTF-8 escaped as \xNN, so that it is safe for
// a terminal and for XML. Newlines and tabs are kept.
std::string printable(std::string_view text);

}  // namespace kpack
