#include "prepare/option_values.hpp"

#include "base/format.hpp"
#include "base/user_input.hpp"

namespace kpack {

Error bad_value(std::string_view name, const std::string& text, const std::string& hint) {
  return usage_error(sformat("{} cannot be {}", name, shell_quote(text)), hint);
}

std::optional<std::size_t> number_in(std::string_view text, std::size_t least, std::size_t most) {
  const auto number = whole_number(trim(text));
  return number && *number >= least && *number <= most ? number : std::nullopt;
}

std::size_t parse_count(std::string_view name, const std::string& text, std::size_t least,
                        std::size_t most) {
  if (const auto number = number_in(text, least, most)) return *number;
  throw bad_value(name, text, sformat("give a whole number from {} to {}", least, most));
}

double parse_seconds(std::string_view name, const std::string& text) {
  if (const auto seconds = parse_duration(text)) return *seconds;
  throw bad_value(name, text, "give seconds, as in 90 or 0.5, or 30m or 2h; 0 is no limit");
}

}  // namespace kpack
