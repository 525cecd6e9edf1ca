#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kpack {

// The most output of failed cases that is kept for one process.
constexpr std::size_t most_output_kept = std::size_t{32} * 1024 * 1024;

// The beginning and the end of an output of any length.
class Excerpt {
 public:
  static constexpr std::size_t kept_at_each_end = std::size_t{32} * 1024;

  void add(std::string_view bytes);
  [[nodiscard]] std::string text() const;

 private:
  std::string head_;
  std::string tail_;
  std::uint64_t total_ = 0;
};

// Returns the last line of `output`, cut to a length that suits the reason for a skip.
std::string last_line_of(std::string_view output);

}  // namespace kpack
