// Bounds-checked reading of untrusted bytes. These views throw Error rather than read past the end.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/error.hpp"

namespace kpack {

static_assert(std::endian::native == std::endian::little, "integers are stored as they lie");

class ByteView {
 public:
  explicit ByteView(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] std::string_view slice(std::uint64_t offset, std::uint64_t length) const {
    if (offset > bytes_.size() || length > bytes_.size() - offset) throw past_the_end();
    return bytes_.substr(offset, length);
  }

  template <typename T>
  [[nodiscard]] T read(std::uint64_t offset) const {
    static_assert(std::is_trivially_copyable_v<T>);
    T value;
    std::memcpy(&value, slice(offset, sizeof value).data(), sizeof value);
    return value;
  }

  [[nodiscard]] std::string_view c_string(std::uint64_t offset) const {
    const auto end = bytes_.find('\0', offset);
    if (end == std::string_view::npos) throw past_the_end();
    return slice(offset, end - offset);
  }

  [[nodiscard]] std::uint64_t size() const { return bytes_.size(); }

  static Error past_the_end() { return Error("it refers to bytes past its end, as if cut short"); }

 private:
  std::string_view bytes_;
};

// Reads what append() and append_text() wrote, in order.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : view_(bytes) {}

  template <typename T>
  T next() {
    const auto value = view_.read<T>(position_);
    position_ += sizeof value;
    return value;
  }

  std::string next_text() {
    const auto text = view_.c_string(position_);
    position_ += text.size() + 1;
    return std::string(text);
  }

  [[nodiscard]] bool at_end() const { return position_ == view_.size(); }

 private:
  ByteView view_;
  std::uint64_t position_ = 0;
};

template <typename T>
std::string_view bytes_of(const T& value) {
  static_assert(std::has_unique_object_representations_v<T>);
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <typename T>
void append(std::string& out, const T& value) {
  out += bytes_of(value);
}

inline void append_text(std::string& out, std::string_view text) {
  out += text;
  out += '\0';
}

}  // namespace kpack
