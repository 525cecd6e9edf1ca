#pragma once

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>
#include <thread>

#include "base/error.hpp"
#include "base/fd.hpp"

namespace kpack {

// Writes to a child's standard input from a separate thread, so that a slow host does not hold up
// other hosts. Destroy the writer only after the child has ended.
class StdinWriter {
 public:
  // This uses a socket instead of a pipe, because shutdown() interrupts a blocked write even if an
  // ssh ControlMaster still has the other end open.
  StdinWriter() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw os_error("make", "a socket");
    read_end_ = Fd(ends[0], "a socket");
    write_end_ = Fd(ends[1], "a socket");
    thread_ = std::thread([this] { work(); });
  }

  StdinWriter(const StdinWriter&) = delete;
  StdinWriter& operator=(const StdinWriter&) = delete;
  ~StdinWriter() {
    shutdown(write_end_.get(), SHUT_RDWR);
    {
      const std::lock_guard lock(mutex_);
      ending_ = true;
    }
    wake_.notify_one();
    thread_.join();
  }

  // The child's standard input. Close it in this process once the child has started.
  Fd& read_end() { return read_end_; }
  void send(std::string bytes) { add({std::move(bytes)}); }
  // At most one file may be sent, and it must stay open until the writer is destroyed.
  void send(const Fd& file) { add({.file = &file}); }
  [[nodiscard]] std::uint64_t file_bytes_sent() const { return sent_; }

 private:
  struct Piece {
    std::string bytes;
    const Fd* file = nullptr;
  };

  void add(Piece piece) {
    const std::lock_guard lock(mutex_);
    pieces_.push_back(std::move(piece));
    wake_.notify_one();
  }

  // Errors need no report here. If a write fails, the child has ended and its exit says why. If a
  // read fails, the host finds that its copy of the bundle is cut short.
  void work() {
    constexpr std::uint64_t step = std::uint64_t{256} * 1024;
    try {
      for (;;) {
        std::unique_lock lock(mutex_);
        wake_.wait(lock, [&] { return ending_ || !pieces_.empty(); });
        if (ending_) return;
        const Piece piece = std::move(pieces_.front());
        pieces_.pop_front();
        lock.unlock();
        write_end_.write(piece.bytes);
        for (const std::uint64_t size = piece.file != nullptr ? piece.file->size() : 0;
             sent_ < size;) {
          const std::string bytes = piece.file->read_at(sent_, std::min(step, size - sent_));
          write_end_.write(bytes);
          sent_ += bytes.size();
        }
      }
    } catch (const Error&) {
      shutdown(write_end_.get(), SHUT_WR);
    }
  }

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
