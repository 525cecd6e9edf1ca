#include "gpu/needs.hpp"

#include <cmath>
#include <cstdlib>

#include "base/format.hpp"

namespace kpack {

std::optional<double> parse_gpu_amount(std::string_view text) {
  if (text == "none") return 0;
  if (text == "all") return all_gpus;
  double amount = 0;
  if (text.starts_with("1/")) {
    amount = 1 / static_cast<double>(whole_number(text.substr(2)).value_or(0));
  } else {
    const std::string number(text);
    char* end = nullptr;
    amount = std::strtod(number.c_str(), &end);
    if (number.empty() || *end != '\0') return std::nullopt;
  }
  const bool is_share = amount >= 1.0 / most_gpus && amount < 1;
  const bool is_count = amount >= 0 && amount <= most_gpus && amount == std::floor(amount);
  return is_share || is_count ? std::optional(amount) : std::nullopt;
}

std::string gpu_amount_to_string(double amount) {
  if (amount == 0) return "none";
  return amount == all_gpus ? "all" : sformat("{}", amount);
}

}  // namespace kpack
