// Helps an adapter to follow what a running process writes, in bounded memory.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "base/fd.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace kpack {

// The most output of failed cases that is kept for one process.
constexpr std::size_t most_output_kept = std::size_t{32} * 1024 * 1024;

// The beginning and the end of an output of any length.
class Excerpt {
 public:
  static constexpr std::size_t kept_at_each_end = std::size_t{32} * 1024;

  void add(std::string_view bytes) {
    total_ += bytes.size();
    const std::string_view first = bytes.substr(0, kept_at_each_end - head_.size());
    head_ += first;
    tail_ += bytes.substr(first.size());
    if (tail_.size() > 4 * kept_at_each_end) tail_.erase(0, tail_.size() - kept_at_each_end);
  }

  [[nodiscard]] std::string text() const {
    const std::string tail = tail_.substr(tail_.size() - std::min(tail_.size(), kept_at_each_end));
    const std::uint64_t dropped = total_ - head_.size() - tail.size();
    if (dropped == 0) return head_ + tail;
    return sformat("{}\n[{} of output left out]\n{}", head_, human_size(dropped), tail);
  }

 private:
  std::string head_;
  std::string tail_;
  std::uint64_t total_ = 0;
};

// Returns the last line of `output`, cut to a length that suits the reason for a skip.
inline std::string last_line_of(std::string_view output) {
  constexpr std::size_t longest = 200;
  const std::string_view said = trim(output);
  return std::string(said.substr(said.rfind('\n') + 1, longest));
}

inline double seconds_since(std::chrono::steady_clock::time_point time) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - time).count();
}

// A file that another process may not have made yet, or may still be appending to.
class GrowingFile {
 public:
  explicit GrowingFile(std::string path) : path_(std::move(path)) {}

  // Calls `take` with the bytes that are new since the last call, in pieces.
  template <typename Take>
  void read(const Take& take) {
    if (!file_ && is_file(path_)) file_ = Fd::open(path_);
    for (const std::uint64_t size = file_ ? file_.size() : 0; bytes_read_ < size;) {
      const std::string bytes = file_.read_at(bytes_read_, std::min(piece, size - bytes_read_));
      bytes_read_ += bytes.size();
      take(bytes);
    }
  }

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool has_appeared() const { return static_cast<bool>(file_); }
  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }

 private:
  static constexpr std::uint64_t piece = std::uint64_t{256} * 1024;

  std::string path_;
  Fd file_;
  std::uint64_t bytes_read_ = 0;
};

}  // namespace kpack
