// AMD's processors, as LLVM's AMDGPUUsage lists them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kpack {

struct AmdProcessor {
  std::string_view name;
  unsigned code;             // In the low byte of a code object's e_flags.
  std::string_view generic;  // The generic target that covers it, if any.
};

const std::vector<AmdProcessor>& amd_processors();
std::string_view generic_target_for(std::string_view processor);

bool has_xnack(std::string_view processor);
bool has_sramecc(std::string_view processor);

// From KFD's gfx_target_version: 90010 is gfx90a.
std::string amd_processor_from_version(std::uint64_t version);
// From HSA_OVERRIDE_GFX_VERSION: "10.3.0" is gfx1030. Gives "" for any other form.
std::string amd_processor_from_override(std::string_view text);
// From a code object's e_flags and version. Throws for an unknown processor.
std::string amd_target_from_flags(std::uint32_t flags, unsigned code_object_version);

}  // namespace kpack
