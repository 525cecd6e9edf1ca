// What the parts of the manifest's code share. No other file includes this.
#pragma once

#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.hpp"
#include "bundle/manifest.hpp"

namespace kpack::manifest_json {

using nlohmann::json;

// A file name may be any bytes, and JSON holds only UTF-8. So others, and "%", become %XX.
std::string escape(std::string_view bytes);
std::string unescape(std::string_view text);
json escape_all(const Strings& texts);
std::string text_at(const json& object, const char* key);
Strings texts_at(const json& object, const char* key);

// json::get casts any number to the type, which is undefined for a large float.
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
