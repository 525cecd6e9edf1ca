#include "base/fd.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"

namespace kpack {
namespace {

// Linux may cache a write in one piece of memory of the write's own size. A virtual machine may
// give its free pieces of 2 MiB back to its host, and is then several times slower to fill those
// again.
constexpr std::size_t largest_write = std::size_t{256} * 1024;

}  // namespace

Fd::Fd(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

Fd::Fd(Fd&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

Fd& Fd::operator=(Fd&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

Fd::~Fd() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

Fd Fd::open(const std::string& path, int flags, mode_t mode) {
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, mode);
  if (descriptor < 0) throw os_error((flags & O_CREAT) != 0 ? "create" : "open", path);
  return {descriptor, path};
}

FileStatus Fd::status() const {
  FileStatus status{};
  if (fstat(descriptor_, &status) != 0) throw os_error("examine", name_);
  return status;
}

std::uint64_t Fd::size() const {
  return static_cast<std::uint64_t>(status().st_size);
}

void Fd::read_at(std::uint64_t offset, std::span<char> buffer) const {
  while (!buffer.empty()) {
    const ssize_t got =
        pread(descriptor_, buffer.data(), buffer.size(), static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw os_error("read", name_);
    if (got == 0) throw Error(sformat("cannot read {}: it ends early, at byte {}", name_, offset));
    buffer = buffer.subspan(static_cast<std::size_t>(got));
    offset += static_cast<std::uint64_t>(got);
  }
}

std::string Fd::read_at(std::uint64_t offset, std::size_t length) const {
  std::string bytes(length, '\0');
  read_at(offset, std::span(bytes));
  return bytes;
}

void Fd::write_at(std::uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const std::size_t size = std::min(bytes.size(), largest_write);
    const ssize_t put = pwrite(descriptor_, bytes.data(), size, static_cast<off_t>(offset));
    if (put < 0 && errno == EINTR) continue;
    if (put < 0) throw os_error("write", name_);
    bytes.remove_prefix(static_cast<std::size_t>(put));
    offset += static_cast<std::uint64_t>(put);
  }
}

void Fd::write(std::string_view bytes) const {
  write_all(descriptor_, name_, bytes);
}

void Fd::set_mode(mode_t mode) const {
  if (fchmod(descriptor_, mode) != 0) throw os_error("set the mode of", name_);
}

void Fd::set_modified(std::int64_t nanoseconds) const {
  const std::chrono::nanoseconds whole(nanoseconds);
  const auto seconds = std::chrono::floor<std::chrono::seconds>(whole);
  const std::array<timespec, 2> times{
      {{0, UTIME_NOW}, {seconds.count(), (whole - seconds).count()}}};
  if (futimens(descriptor_, times.data()) != 0) throw os_error("set the time of", name_);
}

void Fd::sync() const {
  if (fsync(descriptor_) != 0 && errno != EINVAL) throw os_error("write", name_);
}

void Fd::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) {
    throw os_error("write", name_);
  }
}

MappedFile::MappedFile(const Fd& file) : size_(file.size()) {
  if (size_ == 0) return;
  start_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start_ == MAP_FAILED) throw os_error("read", file.name());
}

MappedFile::~MappedFile() {
  if (size_ > 0) munmap(start_, size_);
}

void write_all(int descriptor, std::string_view name, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t put = ::write(descriptor, bytes.data(), std::min(bytes.size(), largest_write));
    if (put >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(put));
    } else if (errno == EAGAIN) {  // Some CI agents provide a non-blocking pipe.
      pollfd room{descriptor, POLLOUT, 0};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      throw os_error("write", name);
    }
  }
}

void fill_standard_streams() {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
}

}  // namespace kpack
