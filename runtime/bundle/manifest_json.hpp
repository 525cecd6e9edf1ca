// Helpers shared by the files that encode and decode the manifest. No other file includes this.
#pragma once

#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.hpp"
#include "bundle/manifest.hpp"

namespace kpack::manifest_json {

using nlohmann::json;

// A file name may hold any bytes, but JSON holds only UTF-8. So escape() writes invalid bytes, and
// "%", as %XX, and unescape() reverses that.
std::string escape(std::string_view bytes);
std::string unescape(std::string_view text);
json escape_all(const Strings& texts);
std::string text_at(const json& object, const char* key);
Strings texts_at(const json& object, const char* key);

// Returns `value` as an Integer, and throws if it is not a whole number in range. json::get would
// cast any number to the type, which is undefined behaviour for a large float.
template <typename Integer>
Integer whole_number(const json& value) {
  const bool fits =
      value.is_number_unsigned()
          ? std::in_range<Integer>(value.get<std::uint64_t>())
          : value.is_number_integer() && std::in_range<Integer>(value.get<std::int64_t>());
  if (!fits) throw Error("the manifest has a number that is out of range");
  return value.get<Integer>();
}

json write_setup(const SuiteSetup& setup);
SuiteSetup read_setup(const json& object);
json write_gpu_need(const GpuNeed& need);
GpuNeed read_gpu_need(const json& object, const GpuFacts& facts);
json write_gpu_facts(const GpuFacts& facts);
GpuFacts read_gpu_facts(const json& object);

}  // namespace kpack::manifest_json
