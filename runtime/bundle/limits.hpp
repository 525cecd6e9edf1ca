// A bundle may come from anyone, so these limits bound the memory that reading one can take. The
// packer refuses to write a bundle that exceeds them. docs/reliability.md lists the limits.
#pragma once

#include <cstddef>

namespace kpack {

constexpr std::size_t largest_table = 256U << 20U;  // The index or the manifest, unpacked.
constexpr std::size_t most_entries = 2'000'000;
constexpr std::size_t most_frames = 2'000'000;
constexpr std::size_t longest_path = 4095;
constexpr std::size_t deepest_manifest = 32;
constexpr std::size_t most_manifest_values = 10'000'000;

}  // namespace kpack
