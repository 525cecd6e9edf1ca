#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace kpack::loader {

// Builds a C string in the caller's buffer. Text that does not fit is dropped.
class TextBuffer {
 public:
  explicit TextBuffer(std::span<char> buffer) : buffer_(buffer) { buffer_[0] = '\0'; }

  TextBuffer& operator<<(std::string_view text) {
    for (const char c : text) {
      if (length_ + 1 < buffer_.size()) buffer_[length_++] = c;
    }
    buffer_[length_] = '\0';
    return *this;
  }

  TextBuffer& operator<<(unsigned long number) {
    if (number >= 10) *this << number / 10;
    const char digit = static_cast<char>('0' + number % 10);
    return *this << std::string_view(&digit, 1);
  }

  [[nodiscard]] char* c_str() const { return buffer_.data(); }

 private:
  std::span<char> buffer_;
  std::size_t length_ = 0;
};

// Returns the value in an environment entry "NAME=value", or null if the entry has another name.
inline const char* value_of(const char* entry, std::string_view name) {
  const std::string_view text = entry;
  const bool matches =
      text.size() > name.size() && text.starts_with(name) && text[name.size()] == '=';
  return matches ? entry + name.size() + 1 : nullptr;
}

// Returns the decimal number that starts `text`.
inline unsigned long number_at(const char* text) {
  unsigned long number = 0;
  for (; *text >= '0' && *text <= '9'; ++text)
    number = number * 10 + static_cast<unsigned>(*text - '0');
  return number;
}

inline bool has_colon(std::string_view path) {
  return path.find(':') != std::string_view::npos;
}

}  // namespace kpack::loader
