#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>
#include <thread>

#include "base/fd.hpp"

namespace kpack {

// Writes to a child's standard input from a separate thread, so that a slow host does not hold up
// other hosts. Destroy the writer only after the child has ended.
class StdinWriter {
 public:
  StdinWriter();
  StdinWriter(const StdinWriter&) = delete;
  StdinWriter& operator=(const StdinWriter&) = delete;
  ~StdinWriter();

  // The child's standard input. Close it in this process once the child has started.
  Fd& read_end() { return read_end_; }
  void send(std::string bytes);
  // At most one file may be sent, and it must stay open until the writer is destroyed.
  void send(const Fd& file);
  [[nodiscard]] std::uint64_t file_bytes_sent() const { return sent_; }

 private:
  struct Piece {
    std::string bytes;
    const Fd* file = nullptr;
  };

  void add(Piece piece);
  void work();

  Fd read_end_;
  Fd write_end_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Piece> pieces_;
  bool ending_ = false;
  std::atomic<std::uint64_t> sent_ = 0;
  std::thread thread_;
};

}  // namespace kpack
