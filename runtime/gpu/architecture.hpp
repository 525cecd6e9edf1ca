// What device code is built for, and where it runs.
//
// An architecture is what a GPU is: sm_90, gfx90a, or with its modes gfx90a:sramecc+:xnack-.
// A target is what code is for: a cubin's sm_90, sm_90a or sm_100f; PTX's compute_90; LTO IR's
// lto_90; AMD's gfx90a:xnack+, gfx11-generic or amdgcnspirv; or, for OpenCL, spirv or opencl.
#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace kpack {

// The kinds of device that need no declaring.
namespace platform {
constexpr const char* nvidia = "nvidia";
constexpr const char* amd = "amd";
constexpr const char* opencl = "opencl";
}  // namespace platform

// Of a target or an architecture.
std::string platform_of(std::string_view name);

bool is_ptx(std::string_view target);
// The "a" variants, which are for one architecture alone.
bool is_specific(std::string_view target);
// Without an AMD name's modes, and with sm_ in place of compute_ and lto_.
std::string plain_name(std::string_view name);

// A mode that the architecture does not state is taken to fit.
bool runs_on(std::string_view target, std::string_view architecture);

const Strings& known_architectures();
// As users type one: sm_90, SM90, 90, 9.0, sm_90a or gfx90a:xnack+. Gives "" for an unknown one.
std::string parse_architecture(std::string_view typed);

// The order of every table: NVIDIA's first, and each vendor's by number.
bool comes_before(const std::string& left, const std::string& right);

}  // namespace kpack
