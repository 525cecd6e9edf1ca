// The few system calls that the loader needs, made directly because it has no libc.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstddef>
#include <string_view>

#include "loader/machine_code.hpp"

namespace kpack::loader {

// Converts an address that arrived as a number, from the auxiliary vector or a system call, say.
template <typename T>
T* pointer_at(unsigned long address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

inline long address_of(const void* pointer) {
  return reinterpret_cast<long>(pointer);
}

inline long open_file(const char* path) {
  return system_call(SYS_openat, AT_FDCWD, address_of(path), O_RDONLY | O_CLOEXEC);
}

inline void close_file(long file) {
  system_call(SYS_close, file);
}

inline bool exists(const char* path) {
  return system_call(SYS_faccessat, AT_FDCWD, address_of(path), F_OK) == 0;
}

inline bool stat_path(const char* path, struct stat& status, long folder = AT_FDCWD,
                      int flags = 0) {
  return system_call(SYS_newfstatat, folder, address_of(path), address_of(&status), flags) == 0;
}

inline bool is_same_file(const char* left, const char* right) {
  struct stat first {};
  struct stat second {};
  return right != nullptr && stat_path(left, first) && stat_path(right, second) &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

inline long file_size(long file) {
  return system_call(SYS_lseek, file, 0, SEEK_END);
}

inline bool read_at(long file, void* buffer, std::size_t size, std::size_t offset) {
  return system_call(SYS_pread64, file, address_of(buffer), static_cast<long>(size),
                     static_cast<long>(offset)) == static_cast<long>(size);
}

// Calls mmap with MAP_PRIVATE. Returns null on failure.
inline char* map(const char* at, std::size_t size, int protection, int flags, long file = -1,
                 std::size_t offset = 0) {
  const long result = system_call(SYS_mmap, address_of(at), static_cast<long>(size), protection,
                                  flags | MAP_PRIVATE, file, static_cast<long>(offset));
  return result < 0 ? nullptr : pointer_at<char>(static_cast<unsigned long>(result));
}

// Returns zeroed memory that is never freed, or null on failure.
inline char* allocate(std::size_t size) {
  return map(nullptr, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS);
}

[[noreturn]] inline void exit_with(int code) {
  system_call(SYS_exit_group, code);
  __builtin_unreachable();
}

inline void write_error(std::string_view text) {
  system_call(SYS_write, 2, address_of(text.data()), static_cast<long>(text.size()));
}

}  // namespace kpack::loader
