// The redirector is a preloaded library that makes the build machine's paths work on the target.
//
// Tests often have such a path compiled in, as in fopen("/home/alice/project/data/input"). The file
// is in the bundle, but it is unpacked elsewhere. A mount namespace could put it back at the old
// path, but most containers forbid namespaces. So the redirector replaces libc's functions: each
// replacement translates its paths (translate.hpp), and then calls the real function. Nobody can
// tell which programs will use an old path, so every process of a test gets the redirector.
//
// A function that is missed can make a test pass wrongly. Without glob, for example, a test would
// find no inputs and have nothing to check. So tests/integration/paths/every-call.sh compares the
// redirector with libc's symbols, and tests/support/libc-exceptions.txt gives the reason for each
// function that is left alone.
//
// This file has the functions that only take paths. redirect_results.cpp has the functions that
// also return paths, and redirect_programs.cpp has the functions that start programs.
#include "loader/crash_handler.hpp"
#include "loader/interpose.hpp"
#include "loader/path_arguments.hpp"
#include "loader/plan.hpp"
#include "loader/report_files.hpp"

namespace kpack::loader {
namespace {

// Returns what `call` returns for `words`, with those that are `paths` translated.
template <typename Call>
long call_with_paths(PathArguments paths, Words words, const Call& call) {
  for (const PathArgument& path : paths) {
    if (path.place == PathArgument::none || !is_in_run()) break;
    const auto* given = pointer_at<const char>(static_cast<unsigned long>(words[path.place]));
    if (path.use == Use::link_text) {
      const auto* link = pointer_at<const char>(static_cast<unsigned long>(words[paths[1].place]));
      words[path.place] =
          address_of(translate_link(given, paths[1].folder_in(words), link,
                                    static_cast<char*>(__builtin_alloca(room_for_link()))));
    } else {
      words[path.place] =
          address_of(KPACK_TRANSLATED(path.folder_in(words), given, path.use_in(words)));
    }
  }
  return call(words);
}

[[gnu::noinline]] long redirect(NextFunction& next, PathArguments paths, const Words& given) {
  return call_with_paths(paths, given, [&](const Words& words) {
    return next.call(words[0], words[1], words[2], words[3], words[4], words[5]);
  });
}

// The audit module translates what a packed program opens. In a program of the host's, this does.
[[gnu::noinline]] const char* library_to_open(const char* name) {
  if (name == nullptr || std::string_view(name).find('/') == std::string_view::npos || !is_in_run())
    return name;
  static constinit std::atomic<int> is_packed = -1;
  if (is_packed < 0) is_packed = Plan::read().find(Tag::loader) != nullptr ? 1 : 0;
  const std::string_view path = is_packed == 1 ? name : KPACK_TRANSLATED(AT_FDCWD, name, Use::read);
  char* copy = path.data() != name ? allocate(path.size() + 1) : nullptr;
  return copy != nullptr ? static_cast<char*>(__builtin_memcpy(copy, path.data(), path.size()))
                         : name;
}

}  // namespace

#define REDIRECT(name, ...)                                                    \
  constinit NextFunction next_##name(#name);                                   \
  KPACK_EXPORT(long, name, (long a, long b, long c, long d, long e, long f)) { \
    return redirect(next_##name, {__VA_ARGS__}, {a, b, c, d, e, f});           \
  }
#define REDIRECT_WITH_64(name, ...) REDIRECT(name, __VA_ARGS__) REDIRECT(name##64, __VA_ARGS__)
#define OPEN_STREAM(name)                                                                          \
  constinit NextFunction next_##name(#name);                                                       \
  KPACK_EXPORT(long, name, (const char* path, const char* mode)) {                                 \
    if (is_report_file(path, mode)) return address_of(open_report_file(path, mode));               \
    return redirect(next_##name, {path_at(0, Use::stream)}, {address_of(path), address_of(mode)}); \
  }

// NOLINTBEGIN(bugprone-reserved-identifier): the names are libc's.
// clang-format off
REDIRECT_WITH_64(open, path_at(0, Use::open))
REDIRECT_WITH_64(__open, path_at(0, Use::open))
REDIRECT(__open_2, path_at(0, Use::open))
REDIRECT(__open64_2, path_at(0, Use::open))
REDIRECT_WITH_64(openat, after_folder(1, Use::open))
REDIRECT(__openat_2, after_folder(1, Use::open))
REDIRECT(__openat64_2, after_folder(1, Use::open))
REDIRECT(open_tree, after_folder(1, Use::read))
REDIRECT_WITH_64(creat, path_at(0, Use::overwrite))
OPEN_STREAM(fopen) OPEN_STREAM(fopen64)
REDIRECT_WITH_64(freopen, path_at(0, Use::stream))

REDIRECT_WITH_64(stat, path_at(0, Use::look))
REDIRECT_WITH_64(lstat, path_at(0, Use::look))
REDIRECT_WITH_64(statfs, path_at(0, Use::look))
REDIRECT_WITH_64(statvfs, path_at(0, Use::look))
REDIRECT(access, path_at(0, Use::look))
REDIRECT(eaccess, path_at(0, Use::look))
REDIRECT(euidaccess, path_at(0, Use::look))
REDIRECT(pathconf, path_at(0, Use::look))
REDIRECT_WITH_64(fstatat, after_folder(1, Use::look))
REDIRECT(statx, after_folder(1, Use::look))
REDIRECT(faccessat, after_folder(1, Use::look))
REDIRECT_WITH_64(__xstat, path_at(1, Use::look))
REDIRECT_WITH_64(__lxstat, path_at(1, Use::look))
REDIRECT_WITH_64(__fxstatat, after_folder(2, Use::look))

REDIRECT(opendir, path_at(0, Use::read))
REDIRECT_WITH_64(scandir, path_at(0, Use::read))
REDIRECT(chdir, path_at(0, Use::read))
REDIRECT(chroot, path_at(0, Use::read))
REDIRECT_WITH_64(scandirat, after_folder(1, Use::read))
REDIRECT(mount, path_at(0, Use::read), path_at(1, Use::look))
REDIRECT(umount, path_at(0, Use::look))
REDIRECT(umount2, path_at(0, Use::look))
REDIRECT(mkdir, path_at(0, Use::replace))
REDIRECT(rmdir, path_at(0, Use::replace))
REDIRECT(mkdirat, after_folder(1, Use::replace))
REDIRECT(tempnam, path_at(0, Use::look))

REDIRECT(remove, path_at(0, Use::replace))
REDIRECT(unlink, path_at(0, Use::replace))
REDIRECT(mkfifo, path_at(0, Use::replace))
REDIRECT(mknod, path_at(0, Use::replace))
REDIRECT(unlinkat, after_folder(1, Use::replace))
REDIRECT(mkfifoat, after_folder(1, Use::replace))
REDIRECT(mknodat, after_folder(1, Use::replace))
REDIRECT(rename, path_at(0, Use::read), path_at(1, Use::replace))
REDIRECT(link, path_at(0, Use::read), path_at(1, Use::replace))
REDIRECT(renameat, after_folder(1, Use::read), after_folder(3, Use::replace))
REDIRECT(renameat2, after_folder(1, Use::read), after_folder(3, Use::replace))
REDIRECT(linkat, after_folder(1, Use::read), after_folder(3, Use::replace))
REDIRECT(symlink, path_at(0, Use::link_text), path_at(1, Use::replace))
REDIRECT(symlinkat, path_at(0, Use::link_text), after_folder(2, Use::replace))
REDIRECT(__xmknod, path_at(1, Use::replace))
REDIRECT(__xmknodat, after_folder(2, Use::replace))

REDIRECT_WITH_64(truncate, path_at(0, Use::read))
REDIRECT(chmod, path_at(0, Use::read))
REDIRECT(lchmod, path_at(0, Use::read))
REDIRECT(fchmodat, after_folder(1, Use::read))
REDIRECT(chown, path_at(0, Use::look))
REDIRECT(lchown, path_at(0, Use::look))
REDIRECT(utime, path_at(0, Use::look))
REDIRECT(utimes, path_at(0, Use::look))
REDIRECT(lutimes, path_at(0, Use::look))
REDIRECT(getxattr, path_at(0, Use::look))
REDIRECT(lgetxattr, path_at(0, Use::look))
REDIRECT(setxattr, path_at(0, Use::look))
REDIRECT(lsetxattr, path_at(0, Use::look))
REDIRECT(listxattr, path_at(0, Use::look))
REDIRECT(llistxattr, path_at(0, Use::look))
REDIRECT(removexattr, path_at(0, Use::look))
REDIRECT(lremovexattr, path_at(0, Use::look))
REDIRECT(fchownat, after_folder(1, Use::look))
REDIRECT(futimesat, after_folder(1, Use::look))
REDIRECT(utimensat, after_folder(1, Use::look))

REDIRECT(inotify_add_watch, path_at(1, Use::look))
REDIRECT(fanotify_mark, after_folder(4, Use::look))
REDIRECT(name_to_handle_at, after_folder(1, Use::read))
REDIRECT(ftok, path_at(0, Use::look))
REDIRECT(setmntent, path_at(0, Use::stream))
REDIRECT(utmpname, path_at(0, Use::read))
REDIRECT(utmpxname, path_at(0, Use::read))
REDIRECT(updwtmp, path_at(0, Use::read))
REDIRECT(updwtmpx, path_at(0, Use::read))
REDIRECT(catopen, path_at(0, Use::read))
REDIRECT(bindtextdomain, path_at(1, Use::look))
REDIRECT(posix_spawn_file_actions_addopen, path_at(2, Use::open))
    // clang-format on
    // NOLINTEND(bugprone-reserved-identifier)

    // Rust and libuv reach newer system calls through this function. Allocators call it while dlsym
    // is at work, so it makes the system call itself.
    KPACK_EXPORT(long, syscall, (long number, long a, long b, long c, long d, long e, long f)) {
  if (number == SYS_exit_group || number == SYS_execve) yield_to_crash();
  return call_with_paths(paths_of_system_call(number), {a, b, c, d, e, f}, [&](const Words& words) {
    return with_errno(
        system_call(number, words[0], words[1], words[2], words[3], words[4], words[5]));
  });
}

// dlopen searches the RUNPATH of whoever called it, so this must end in a jump and not in a call.
constinit NextFunction next_dlopen("dlopen");
KPACK_EXPORT(void*, dlopen, (const char* name, int flags)) {
  auto* real = reinterpret_cast<void* (*)(const char*, int)>(next_dlopen.find());
  return real(library_to_open(name), flags);
}

// A child process may call chdir between clone and exec, where dlsym is not safe.
[[gnu::constructor]] static void find_early() {
  next_chdir.find();
}

}  // namespace kpack::loader
