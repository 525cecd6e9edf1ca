#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "base/fd.hpp"
#include "base/files.hpp"

namespace kpack {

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
