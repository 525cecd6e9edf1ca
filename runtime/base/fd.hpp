#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace kpack {

using FileStatus = struct stat;

// An open file that knows its name, for errors. No child inherits it.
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

  // Fills the buffer, and throws if the file ends first.
  void read_at(std::uint64_t offset, std::span<char> buffer) const;
  [[nodiscard]] std::string read_at(std::uint64_t offset, std::size_t length) const;
  void write_at(std::uint64_t offset, std::string_view bytes) const;
  void write(std::string_view bytes) const;
  void set_mode(mode_t mode) const;
  void sync() const;
  // NFS reports a failed write only here, so close what was written by this call.
  void close();

 private:
  int descriptor_ = -1;
  std::string name_;
};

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

void write_all(int descriptor, std::string_view name, std::string_view bytes);

// Opens /dev/null on any closed standard stream, so that no file of ours takes its number.
void fill_standard_streams();

}  // namespace kpack
