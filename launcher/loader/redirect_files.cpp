// The redirector is preloaded into programs that hold a path of the build machine. One that missed
// a function would give false greens: without glob, a test finds no inputs and passes. So it has
// every function of libc that takes a path, but for dlopen, which the audit module answers, and
// those that are only for root, such as mount.
//
// This file has those that only take paths.
#include <array>

#include "loader/interpose.hpp"

namespace kpack::loader {
namespace {

using Words = std::array<long, 6>;

// `paths` has a bit for each argument that is one.
long call_with_paths(Next& next, unsigned paths, Words words) {
  for (unsigned place = 0; place < words.size(); ++place) {
    if ((paths >> place & 1U) == 0) continue;
    words[place] = address_of(
        KPACK_MAPPED(map_path, pointer_at<const char>(static_cast<unsigned long>(words[place]))));
  }
  return next.call(words[0], words[1], words[2], words[3], words[4], words[5]);
}

constexpr unsigned first = 1;
constexpr unsigned second = 2;
constexpr unsigned third = 4;
constexpr unsigned fourth = 8;

}  // namespace

#define REDIRECT(name, paths)                                                  \
  constinit Next next_##name(#name);                                           \
  KPACK_EXPORT(long, name, (long a, long b, long c, long d, long e, long f)) { \
    return call_with_paths(next_##name, (paths), {a, b, c, d, e, f});          \
  }
#define REDIRECT_WITH_64(name, paths) REDIRECT(name, paths) REDIRECT(name##64, paths)

// NOLINTBEGIN(bugprone-reserved-identifier): the names are libc's.
// clang-format off
REDIRECT_WITH_64(open, first)
REDIRECT_WITH_64(__open, first)
REDIRECT(__open_2, first)
REDIRECT(__open64_2, first)
REDIRECT_WITH_64(openat, second)
REDIRECT(__openat_2, second)
REDIRECT(__openat64_2, second)
REDIRECT_WITH_64(creat, first)
REDIRECT_WITH_64(fopen, first)
REDIRECT_WITH_64(freopen, first)

REDIRECT_WITH_64(stat, first)
REDIRECT_WITH_64(lstat, first)
REDIRECT_WITH_64(fstatat, second)
REDIRECT_WITH_64(__xstat, second)
REDIRECT_WITH_64(__lxstat, second)
REDIRECT_WITH_64(__fxstatat, third)
REDIRECT(statx, second)
REDIRECT_WITH_64(statfs, first)
REDIRECT_WITH_64(statvfs, first)
REDIRECT(access, first)
REDIRECT(eaccess, first)
REDIRECT(euidaccess, first)
REDIRECT(faccessat, second)
REDIRECT(pathconf, first)

REDIRECT(opendir, first)
REDIRECT_WITH_64(scandir, first)
REDIRECT_WITH_64(scandirat, second)
REDIRECT(chdir, first)
REDIRECT(chroot, first)
REDIRECT(mkdir, first)
REDIRECT(mkdirat, second)
REDIRECT(rmdir, first)
REDIRECT(tempnam, first)

REDIRECT(remove, first)
REDIRECT(unlink, first)
REDIRECT(unlinkat, second)
REDIRECT(rename, first | second)
REDIRECT(renameat, second | fourth)
REDIRECT(renameat2, second | fourth)
REDIRECT(link, first | second)
REDIRECT(linkat, second | fourth)
REDIRECT(symlink, first | second)
REDIRECT(symlinkat, first | third)
REDIRECT(mkfifo, first)
REDIRECT(mkfifoat, second)
REDIRECT(mknod, first)
REDIRECT(mknodat, second)
REDIRECT(__xmknod, second)
REDIRECT(__xmknodat, third)

REDIRECT_WITH_64(truncate, first)
REDIRECT(chmod, first)
REDIRECT(lchmod, first)
REDIRECT(fchmodat, second)
REDIRECT(chown, first)
REDIRECT(lchown, first)
REDIRECT(fchownat, second)
REDIRECT(utime, first)
REDIRECT(utimes, first)
REDIRECT(lutimes, first)
REDIRECT(futimesat, second)
REDIRECT(utimensat, second)
REDIRECT(getxattr, first)
REDIRECT(lgetxattr, first)
REDIRECT(setxattr, first)
REDIRECT(lsetxattr, first)
REDIRECT(listxattr, first)
REDIRECT(llistxattr, first)
REDIRECT(removexattr, first)
REDIRECT(lremovexattr, first)

REDIRECT(inotify_add_watch, second)
REDIRECT(name_to_handle_at, second)
REDIRECT(ftok, first)
REDIRECT(setmntent, first)
REDIRECT(catopen, first)
REDIRECT(bindtextdomain, second)
REDIRECT(posix_spawn_file_actions_addopen, third)
REDIRECT(posix_spawn_file_actions_addchdir_np, second)
// clang-format on
// NOLINTEND(bugprone-reserved-identifier)

// A child may call it between clone and exec, where dlsym would not be safe.
[[gnu::constructor]] static void find_early() {
  next_chdir.find();
}

}  // namespace kpack::loader
