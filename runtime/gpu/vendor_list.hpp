// The list of GPU vendors. To add a vendor, write its two rows and name them here:
//
//   runtime/gpu/vendors/NAME.cpp   a Vendor, which both the launcher and the packer use
//   packer/gpu/vendors/NAME.cpp    a VendorPacking, which only the packer links
//
// Tables for users follow this order, and the first vendor's backend is the default.
#pragma once

#include <array>

namespace kpack {

struct Vendor;
struct VendorPacking;

Vendor nvidia_vendor();
VendorPacking nvidia_packing();
Vendor amd_vendor();
VendorPacking amd_packing();

inline constexpr std::array vendor_rows{nvidia_vendor, amd_vendor};
inline constexpr std::array packing_rows{nvidia_packing, amd_packing};

}  // namespace kpack
