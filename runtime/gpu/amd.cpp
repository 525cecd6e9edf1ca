#include "gpu/amd.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace kpack {

const std::vector<AmdProcessor>& amd_processors() {
  constexpr std::string_view gfx9 = "gfx9-generic";
  constexpr std::string_view gfx9_4 = "gfx9-4-generic";
  constexpr std::string_view gfx10_1 = "gfx10-1-generic";
  constexpr std::string_view gfx10_3 = "gfx10-3-generic";
  constexpr std::string_view gfx11 = "gfx11-generic";
  constexpr std::string_view gfx12 = "gfx12-generic";
  static const std::vector<AmdProcessor> processors{
      {"gfx803", 0x2a},
      {"gfx900", 0x2c, gfx9},
      {"gfx902", 0x2d, gfx9},
      {"gfx904", 0x2e, gfx9},
      {"gfx906", 0x2f, gfx9},
      {"gfx908", 0x30},
      {"gfx909", 0x31, gfx9},
      {"gfx90a", 0x3f},
      {"gfx90c", 0x32, gfx9},
      {"gfx940", 0x40, gfx9_4},
      {"gfx941", 0x4b, gfx9_4},
      {"gfx942", 0x4c, gfx9_4},
      {"gfx950", 0x4f, gfx9_4},
      {"gfx1010", 0x33, gfx10_1},
      {"gfx1011", 0x34, gfx10_1},
      {"gfx1012", 0x35, gfx10_1},
      {"gfx1013", 0x42, gfx10_1},
      {"gfx1030", 0x36, gfx10_3},
      {"gfx1031", 0x37, gfx10_3},
      {"gfx1032", 0x38, gfx10_3},
      {"gfx1033", 0x39, gfx10_3},
      {"gfx1034", 0x3e, gfx10_3},
      {"gfx1035", 0x3d, gfx10_3},
      {"gfx1036", 0x45, gfx10_3},
      {"gfx1100", 0x41, gfx11},
      {"gfx1101", 0x46, gfx11},
      {"gfx1102", 0x47, gfx11},
      {"gfx1103", 0x44, gfx11},
      {"gfx1150", 0x43, gfx11},
      {"gfx1151", 0x4a, gfx11},
      {"gfx1152", 0x55, gfx11},
      {"gfx1153", 0x58, gfx11},
      {"gfx1200", 0x48, gfx12},
      {"gfx1201", 0x4e, gfx12},
      {gfx9, 0x51},
      {gfx9_4, 0x5f},
      {gfx10_1, 0x52},
      {gfx10_3, 0x53},
      {gfx11, 0x54},
      {gfx12, 0x59},
  };
  return processors;
}

std::string_view generic_target_for(std::string_view processor) {
  for (const AmdProcessor& row : amd_processors()) {
    if (row.name == processor) return row.generic;
  }
  return {};
}

bool has_xnack(std::string_view processor) {
  return processor.starts_with("gfx9") || processor.starts_with("gfx101");
}

bool has_sramecc(std::string_view processor) {
  return matches_any({"gfx90[68a]", "gfx9[45]?"}, std::string(processor));
}

std::string amd_processor_from_version(std::uint64_t version) {
  return sformat("gfx{}{:x}{:x}", version / 10000, version / 100 % 100, version % 100);
}

std::string amd_processor_from_override(std::string_view text) {
  const Strings parts = split(text, ".");
  if (parts.size() != 3) return {};
  std::uint64_t version = 0;
  for (const auto& part : parts) {
    const auto number = whole_number(part);
    if (!number || *number >= 100) return {};
    version = version * 100 + *number;
  }
  return amd_processor_from_version(version);
}

std::string amd_target_from_flags(std::uint32_t flags, unsigned code_object_version) {
  const auto& all = amd_processors();
  const auto found = std::find_if(
      all.begin(), all.end(), [&](const AmdProcessor& row) { return row.code == (flags & 0xffU); });
  if (found == all.end()) throw Error(sformat("its processor, {:#x}, is unknown", flags & 0xffU));
  std::string target(found->name);
  if (code_object_version < 4) return target;  // Those cannot say "any".
  for (const auto& [mode, shift] : {std::pair{":sramecc", 10U}, {":xnack", 8U}}) {
    const unsigned setting = (flags >> shift) & 3U;
    if (setting >= 2) target.append(mode).append(setting == 3 ? "+" : "-");
  }
  return target;
}

}  // namespace kpack
