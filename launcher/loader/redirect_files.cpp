// The redirector is a preloaded library that makes the build machine's paths work on the target.
//
// Tests often have such a path compiled in, as in fopen("/home/alice/project/data/input"). The file
// is in the bundle, but it is unpacked elsewhere. A mount namespace could put it back at the old
// path, but most containers forbid namespaces. So the redirector replaces libc's functions: each
// replacement translates its paths (path_map.hpp), and then calls the real function.
//
// A function that is missed can make a test pass wrongly. Without glob, for example, a test would
// find no inputs and have nothing to check. So tests/integration/paths/every-call.sh compares the
// redirector with libc's symbols, and tests/support/libc-exceptions.txt gives the reason for each
// function that is left alone.
//
// This file has the functions that only take paths. redirect_results.cpp has the functions that
// also return paths, and redirect_programs.cpp has the functions that start programs.
#include <array>

#include "loader/interpose.hpp"

namespace kpack::loader {
namespace {

using Words = std::array<long, 6>;

// Calls `next` with the arguments `words`. Bit N of `paths` says that argument N is a path to
// translate.
long call_with_paths(NextFunction& next, unsigned paths, Words words) {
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
constexpr unsigned fifth = 16;

}  // namespace

#define REDIRECT(name, paths)                                                  \
  constinit NextFunction next_##name(#name);                                   \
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
REDIRECT(open_tree, second)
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
REDIRECT(fanotify_mark, fifth)
REDIRECT(name_to_handle_at, second)
REDIRECT(ftok, first)
REDIRECT(setmntent, first)
REDIRECT(utmpname, first)
REDIRECT(utmpxname, first)
REDIRECT(updwtmp, first)
REDIRECT(updwtmpx, first)
REDIRECT(catopen, first)
REDIRECT(bindtextdomain, second)
REDIRECT(posix_spawn_file_actions_addopen, third)
REDIRECT(posix_spawn_file_actions_addchdir_np, second)
// clang-format on
// NOLINTEND(bugprone-reserved-identifier)

// A child process may call chdir between clone and exec, where dlsym is not safe.
[[gnu::constructor]] static void find_early() {
  next_chdir.find();
}

}  // namespace kpack::loader
