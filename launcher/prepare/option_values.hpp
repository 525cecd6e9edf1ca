// Reads the numbers in flags and variables. `name` is the flag or variable, for the error message.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace kpack {

// The usage error "NAME cannot be TEXT".
Error bad_value(std::string_view name, const std::string& text, const std::string& hint);

// Returns nothing unless `text` is a whole number from `least` to `most`.
std::optional<std::size_t> number_in(std::string_view text, std::size_t least, std::size_t most);
// The same, but throws Fault::usage.
std::size_t parse_count(std::string_view name, const std::string& text, std::size_t least,
                        std::size_t most);
// Reads "90", "0.5", "30m" or "2h". Throws Fault::usage.
double parse_seconds(std::string_view name, const std::string& text);

}  // namespace kpack
