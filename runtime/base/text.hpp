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

// Only digits, and no more than fit.
std::optional<std::uint64_t> whole_number(std::string_view text);

// Cuts at each of the separators, and keeps empty parts.
Strings split(std::string_view text, std::string_view separators);
// The parts between spaces and tabs.
Strings words(std::string_view text);
std::string join(const Strings& parts, std::string_view separator);
std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);

// A shell pattern, in which `*` also matches `/`.
bool matches_glob(const std::string& pattern, const std::string& text);
bool matches_any(const Strings& patterns, const std::string& text);

// Compares dotted numbers: 2.9 is older than 2.17, and "" is older than any.
bool is_older_version(std::string_view left, std::string_view right);

// "732.0 MB", in powers of 1,000.
std::string human_size(std::uint64_t bytes);
// "1 suite", "2 suites", "2 libraries".
std::string count_of(std::size_t count, std::string_view noun);
// The first few, and how many more there are.
std::string some_of(const Strings& names, std::size_t most = 6);
// One word for a POSIX shell.
std::string shell_quote(std::string_view word);

// The length of the well-formed UTF-8 character that starts the text, or 0.
std::size_t utf8_length(std::string_view text);
// Spells out, as \xNN, what neither a terminal nor XML can take: controls and bad UTF-8.
std::string printable(std::string_view text);

}  // namespace kpack
