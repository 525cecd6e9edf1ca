// Describes which arguments of a function or a system call are paths.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "loader/system_calls.hpp"
#include "loader/translate.hpp"

namespace kpack::loader {

using Words = std::array<long, 6>;

struct PathArgument {
  std::uint8_t place = none;  // Counted from 0.
  Use use = Use::name;
  bool follows_folder = false;  // The argument before it is a folder's descriptor.

  static constexpr std::uint8_t none = 255;

  [[nodiscard]] long folder_in(const Words& words) const {
    return follows_folder ? static_cast<int>(words[place - 1U]) : AT_FDCWD;
  }

  [[nodiscard]] Use use_in(const Words& words) const {
    if (use != Use::open && use != Use::stream) return use;
    const auto how = static_cast<unsigned long>(words[place + 1U]);
    if (use == Use::stream)
      return how != 0 && *pointer_at<const char>(how) == 'w' ? Use::overwrite : Use::read;
    if ((how & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL)) return Use::replace;
    return (how & O_TRUNC) != 0 ? Use::overwrite : Use::read;
  }
};

using PathArguments = std::array<PathArgument, 2>;

// A path that stands alone, and a path that follows a folder's descriptor.
constexpr PathArgument path_at(std::uint8_t place, Use use) {
  return {place, use, false};
}
constexpr PathArgument after_folder(std::uint8_t place, Use use) {
  return {place, use, true};
}

// The paths of the system call `number`. Those that start a program or name a socket are not here.
constexpr PathArguments paths_of_system_call(long number) {
  using enum Use;
  constexpr long openat2 = 437;  // Old headers lack these three, which are alike on every CPU.
  constexpr long faccessat2 = 439;
  constexpr long fchmodat2 = 452;
  // clang-format off
  switch (number) {
    case SYS_openat: return {after_folder(1, open)};
    case SYS_newfstatat: case SYS_statx: case SYS_faccessat: case faccessat2: case SYS_readlinkat:
    case SYS_fchownat: case SYS_utimensat:
      return {after_folder(1, look)};
    case openat2: case SYS_fchmodat: case fchmodat2: case SYS_name_to_handle_at:
      return {after_folder(1, read)};
    case SYS_mkdirat: case SYS_mknodat: case SYS_unlinkat: return {after_folder(1, replace)};
    case SYS_renameat: case SYS_renameat2: case SYS_linkat:
      return {after_folder(1, read), after_folder(3, replace)};
    case SYS_symlinkat: return {path_at(0, link_text), after_folder(2, replace)};
    case SYS_chdir: case SYS_chroot: case SYS_truncate: return {path_at(0, read)};
    case SYS_statfs: case SYS_getxattr: case SYS_lgetxattr: case SYS_setxattr: case SYS_lsetxattr:
    case SYS_listxattr: case SYS_llistxattr: case SYS_removexattr: case SYS_lremovexattr:
      return {path_at(0, look)};
    case SYS_mount: return {path_at(0, read), path_at(1, look)};
    case SYS_umount2: return {path_at(0, look)};
    case SYS_inotify_add_watch: return {path_at(1, look)};
#if defined(SYS_open)
    case SYS_open: return {path_at(0, open)};
    case SYS_creat: return {path_at(0, overwrite)};
    case SYS_stat: case SYS_lstat: case SYS_access: case SYS_readlink: case SYS_chown:
    case SYS_lchown: case SYS_utime: case SYS_utimes:
      return {path_at(0, look)};
    case SYS_futimesat: return {after_folder(1, look)};
    case SYS_chmod: return {path_at(0, read)};
    case SYS_mkdir: case SYS_mknod: case SYS_rmdir: case SYS_unlink: return {path_at(0, replace)};
    case SYS_rename: case SYS_link: return {path_at(0, read), path_at(1, replace)};
    case SYS_symlink: return {path_at(0, link_text), path_at(1, replace)};
#endif
    default: return {};
  }
  // clang-format on
}

}  // namespace kpack::loader
