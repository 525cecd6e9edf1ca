// Looks names up in /etc/ld.so.cache. The layout is that of glibc's sysdeps/generic/dl-cache.h.
//
// The audit module, which has no libc, includes this header too, so nothing here allocates or
// throws.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "elf/cpu.hpp"

namespace kpack {

constexpr const char* ld_cache_path = "/etc/ld.so.cache";

class LdCache {
 public:
  explicit LdCache(std::string_view bytes) : bytes_(bytes) {
    // Up to glibc 2.31, a table in an older format comes first.
    if (bytes_.starts_with("ld.so-1.7.0")) {
      constexpr std::size_t old_header_size = 16;
      constexpr std::size_t old_entry_size = 12;
      const std::size_t skip = (old_header_size + word(12) * old_entry_size + 7) / 8 * 8;
      bytes_.remove_prefix(skip < bytes_.size() ? skip : bytes_.size());
    }
    if (!bytes_.starts_with("glibc-ld.so.cache1.1")) bytes_ = {};
  }

  // Returns the path of the library `name` for `cpu`, or "" if there is none. Builds for particular
  // processors (hwcaps) are ignored, since the target may have a different processor.
  [[nodiscard]] std::string_view find(std::string_view name, const Cpu& cpu = own_cpu) const {
    constexpr std::size_t header_size = 48;
    constexpr std::size_t entry_size = 24;
    const std::size_t end = header_size + word(20) * entry_size;
    for (std::size_t at = header_size; at < end && at < bytes_.size(); at += entry_size) {
      const bool any_processor = word(at + 16) == 0 && word(at + 20) == 0;
      if (word(at) == cpu.ld_cache_flags && any_processor && text(word(at + 4)) == name) {
        return text(word(at + 8));
      }
    }
    return {};
  }

 private:
  [[nodiscard]] std::size_t word(std::size_t offset) const {
    std::uint32_t value = 0;
    if (offset + sizeof value <= bytes_.size()) {
      __builtin_memcpy(&value, bytes_.data() + offset, sizeof value);
    }
    return value;
  }

  [[nodiscard]] std::string_view text(std::size_t offset) const {
    const std::size_t end = bytes_.find('\0', offset);
    if (end == std::string_view::npos) return {};
    return {bytes_.data() + offset, end - offset};
  }

  std::string_view bytes_;
};

}  // namespace kpack
