#include "lab/fleet/stdin_writer.hpp"

#include <sys/socket.h>

#include <array>

#include "base/error.hpp"

namespace kpack {

// This uses a socket instead of a pipe, because shutdown() interrupts a blocked write even if an
// ssh ControlMaster still has the other end open.
StdinWriter::StdinWriter() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw os_error("make", "a socket");
  read_end_ = Fd(ends[0], "a socket");
  write_end_ = Fd(ends[1], "a socket");
  thread_ = std::thread([this] { work(); });
}

StdinWriter::~StdinWriter() {
  shutdown(write_end_.get(), SHUT_RDWR);
  {
    const std::lock_guard lock(mutex_);
    ending_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void StdinWriter::send(std::string bytes) {
  add({std::move(bytes)});
}

void StdinWriter::send(const Fd& file) {
  add({.file = &file});
}

void StdinWriter::add(Piece piece) {
  const std::lock_guard lock(mutex_);
  pieces_.push_back(std::move(piece));
  wake_.notify_one();
}

// Errors need no report here. If a write fails, the child has ended and its exit says why. If a
// read fails, the host finds that its copy of the bundle is cut short.
void StdinWriter::work() {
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

}  // namespace kpack
