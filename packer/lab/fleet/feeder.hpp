#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>
#include <thread>

#include "base/fd.hpp"

namespace kpack {

// Writes to a child's standard input from a thread of its own, so that a slow host holds up no
// other. Destroy it only once the child has ended.
class Feeder {
 public:
  Feeder();
  Feeder(const Feeder&) = delete;
  Feeder& operator=(const Feeder&) = delete;
  ~Feeder();

  // For the child. Once that has started, close it here.
  Fd& read_end() { return read_end_; }
  void send(std::string bytes);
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
