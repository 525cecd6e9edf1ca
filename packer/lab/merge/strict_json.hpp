// Reads JSON that must mean one thing. A report that could be read in two ways must never merge
// green, so a NUL byte, a repeated member and a value of the wrong type each throw.
#pragma once

#include <cstdint>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace kpack {

// This variant keeps an object's members in one vector, and so allocates far less than a map.
using Json = nlohmann::ordered_json;

Error malformed(std::string_view why);

// Each object in the top-level list "runs" goes to `take_run` as soon as the object ends, and is
// left out of the result. So a merged report is never in memory as a whole.
using TakeRun = std::function<void(Json&)>;
Json parse_report(std::string_view text, TakeRun take_run);

void check_type(const Json& value, std::string_view name, std::string_view type);
// The member `key` of `object`, which must be of `type` ("string", "number", "boolean", "array" or
// "object"). A missing member reads as null, over which a loop runs no times.
const Json& optional_member(const Json& object, std::string_view key, std::string_view type);
const Json& member(const Json& object, std::string_view key, std::string_view type);

// Control characters are escaped. kpack writes none, but a report may come from anywhere.
std::string text_at(const Json& object, std::string_view key);
Strings texts_at(const Json& object, std::string_view key);
std::uint32_t as_count(const Json& value, std::string_view key);
std::uint32_t count_at(const Json& object, std::string_view key);
std::vector<std::size_t> counts_at(const Json& object, std::string_view key);

}  // namespace kpack
