#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace kpack {

using FileStatus = struct stat;

// An owned file descriptor, with the file's name for error messages. Fd::open() sets close-on-exec,
// so child programs do not inherit the file.
class Fd {
 public:
  Fd() = default;
  Fd(int descriptor, std::string name);
  Fd(Fd&& other) noexcept;
  Fd& operator=(Fd&& other) noexcept;
  ~Fd();

  static Fd open(const std::string& path, int flags = O_RDONLY, mode_t mode = 0600);

  explicit operator bool() const { return descriptor_ >= 0; }
  [[nodiscard]] int get() const { return descriptor_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] FileStatus status() const;
  [[nodiscard]] std::uint64_t size() const;

  // Fills `buffer` with the bytes from `offset` on. Throws if the file ends first.
  void read_at(std::uint64_t offset, std::span<char> buffer) const;
  [[nodiscard]] std::string read_at(std::uint64_t offset, std::size_t length) const;
  void write_at(std::uint64_t offset, std::string_view bytes) const;
  void write(std::string_view bytes) const;
  void set_mode(mode_t mode) const;
  void set_modified(std::int64_t nanoseconds) const;
  void sync() const;
  // Closes the file, and throws if that fails. NFS reports a failed write only on closing, so call
  // this for a file that was written, rather than leave it to the destructor.
  void close();

 private:
  int descriptor_ = -1;
  std::string name_;
};

// A read-only memory mapping of a whole file.
class MappedFile {
 public:
  explicit MappedFile(const Fd& file);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] std::string_view bytes() const { return {static_cast<char*>(start_), size_}; }

 private:
  void* start_ = nullptr;
  std::size_t size_;
};

// Writes all of `bytes` to `descriptor`, even if it is non-blocking. `name` is for error messages.
void write_all(int descriptor, std::string_view name, std::string_view bytes);

// Opens /dev/null on any closed standard stream, so that no other file gets descriptor 0, 1 or 2.
void fill_standard_streams();

}  // namespace kpack
