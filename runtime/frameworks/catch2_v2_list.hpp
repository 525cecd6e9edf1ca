#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "frameworks/framework.hpp"

namespace kpack {

// "[a][b c]" gives "a" and "b c".
Strings catch2_labels(std::string_view tags);

// Version 2 lists only on its console. It wraps the list that has the tags, and the list of bare
// names has no start or end. Given both flags, it prints the first, a count, and then the second.
// Empty if the text does not hold all that.
std::optional<std::vector<Case>> parse_catch2_v2_list(std::string_view text);

}  // namespace kpack
