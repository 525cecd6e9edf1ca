// The redirector's functions that return paths, or take them inside a structure. A returned path is
// translated back to the old one, so that the program can compare it with its compiled-in paths.
#include <dirent.h>
#include <fts.h>
#include <ftw.h>
#include <glob.h>
#include <linux/limits.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cstdlib>

#include "loader/interpose.hpp"
#include "loader/launch.hpp"
#include "loader/report_files.hpp"
#include "loader/text_buffer.hpp"

namespace kpack::loader {
namespace {

// Returns the old form of `path`, which is from malloc and may be reallocated.
char* reallocated_as_old(char* path) {
  const std::size_t needed = to_old_path(path, nullptr, 0);
  if (needed == 0) return path;
  char* larger = static_cast<char*>(realloc(path, needed + std::string_view(path).size()));
  if (larger == nullptr) return path;
  to_old_path(larger, larger, needed);
  return larger;
}

// Replaces the new path in a buffer with the old one, and returns the buffer. If the old path does
// not fit, the new path stays, which still leads to the file.
char* restore_old_path(char* path, std::size_t size) {
  to_old_path(path, path, size);
  return path;
}

constinit NextFunction next_getcwd("getcwd");
char* current_folder(char* buffer, std::size_t size) {
  // The new path may be longer than the caller has room for.
  std::array<char, PATH_MAX> whole;
  if (system_call(SYS_getcwd, address_of(whole.data()), whole.size()) < 0 || whole[0] != '/')
    return next_getcwd.call<char*>(buffer, size);
  const std::size_t needed =
      std::string_view(restore_old_path(whole.data(), whole.size())).size() + 1;
  if (buffer == nullptr && size == 0) size = needed;
  if (needed > size) {
    errno = size == 0 ? EINVAL : ERANGE;
    return nullptr;
  }
  if (buffer == nullptr) buffer = static_cast<char*>(malloc(size));
  return buffer != nullptr ? (TextBuffer({buffer, size}) << whole.data()).c_str() : nullptr;
}

constinit NextFunction next_realpath("realpath", "GLIBC_2.3");
char* resolve(const char* path, char* buffer) {
  char* real = next_realpath.call<char*>(KPACK_TRANSLATED(AT_FDCWD, path, Use::look), buffer);
  return buffer != nullptr ? restore_old_path(real, PATH_MAX) : reallocated_as_old(real);
}

// Allocators call readlink while dlsym is at work, so this makes the system call itself.
long read_link(int folder, const char* path, char* buffer, std::size_t size) {
  std::array<char, PATH_MAX> whole;
  const long length = with_errno(system_call(SYS_readlinkat, folder,
                                             address_of(KPACK_TRANSLATED(folder, path, Use::look)),
                                             address_of(whole.data()), whole.size() - 1));
  if (length < 0) return length;
  whole[static_cast<std::size_t>(length)] = '\0';
  const std::string_view target = restore_old_path(whole.data(), whole.size());
  std::size_t count = 0;
  for (; count < size && count < target.size(); ++count) buffer[count] = target[count];
  return static_cast<long>(count);
}

// Implements mkstemp and its relatives. They change only the last component of the pattern, which
// is copied back to the caller's buffer.
long make_temporary(NextFunction& next, char* pattern, long second, long third) {
  const std::string_view mapped = KPACK_TRANSLATED(AT_FDCWD, pattern, Use::replace);
  const long result = next.call(mapped.data(), second, third);
  if (mapped.data() == pattern) return result;
  const std::string_view original = pattern;
  if (!mapped.empty() && mapped.size() < original.size() - original.rfind('/')) return result;
  for (std::size_t back = 1; back <= original.size() && original[original.size() - back] != '/';
       ++back) {
    pattern[original.size() - back] = mapped[mapped.size() - back];
  }
  if (mapped[0] == '\0') pattern[0] = '\0';  // mktemp reports an error by emptying the pattern.
  return result == address_of(mapped.data()) ? address_of(pattern) : result;
}

constinit NextFunction next_opendir("opendir");

template <int Flags>
int examine_for_glob(const char* path, struct stat* status) {
  return static_cast<int>(with_errno(
      system_call(SYS_newfstatat, AT_FDCWD, address_of(KPACK_TRANSLATED(AT_FDCWD, path, Use::look)),
                  address_of(status), Flags)));
}

// glob can be given the functions by which it reaches the disk, and so never sees a new path.
int find_matches(NextFunction& next, const char* pattern, int flags, void* on_error,
                 glob_t* found) {
  if (found == nullptr || (flags & GLOB_ALTDIRFUNC) != 0)
    return next.call<int>(pattern, flags, on_error, found);
  found->gl_opendir = [](const char* path) {
    return next_opendir.call<void*>(KPACK_TRANSLATED(AT_FDCWD, path, Use::read));
  };
  found->gl_readdir = [](void* folder) { return readdir(static_cast<DIR*>(folder)); };
  found->gl_closedir = [](void* folder) { closedir(static_cast<DIR*>(folder)); };
  found->gl_stat = examine_for_glob<0>;
  found->gl_lstat = examine_for_glob<AT_SYMLINK_NOFOLLOW>;
  const int result = next.call<int>(pattern, flags | GLOB_ALTDIRFUNC, on_error, found);
  found->gl_flags &= ~GLOB_ALTDIRFUNC;
  return result;
}

// libc lists the folders of a walk past the redirector, so each is checked when it is visited.
void check_listing(const char* path) {
  KPACK_TRANSLATED(AT_FDCWD, path, Use::read);
}

// The callback of nftw. The callback of ftw has no fourth parameter, but passing one is harmless.
using Visitor = int (*)(const char*, const void*, int, FTW*);
struct Walk {
  Visitor visitor;
  bool is_nftw;
  std::string_view old_top;
  std::size_t new_top_size;
};
[[gnu::tls_model("initial-exec")]] thread_local Walk walk;

int visit(const char* path, const void* status, int kind, FTW* place) {
  if (kind == FTW_D || kind == FTW_DP) check_listing(path);
  const std::string_view rest = path + walk.new_top_size;
  const std::size_t size = walk.old_top.size() + rest.size() + 1;
  TextBuffer text({static_cast<char*>(__builtin_alloca(size)), size});
  const std::string_view old_path = (text << walk.old_top << rest).c_str();
  FTW old_place = walk.is_nftw ? *place : FTW{};
  old_place.base = static_cast<int>(old_path.rfind('/') + 1);
  return walk.visitor(old_path.data(), status, kind, &old_place);
}

std::string_view without_last_slashes(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  return path;
}

int walk_tree(NextFunction& next, const char* path, Walk wanted, int descriptors, int flags) {
  const char* mapped = KPACK_TRANSLATED(AT_FDCWD, path, Use::read);
  wanted.old_top = without_last_slashes(path);
  wanted.new_top_size = without_last_slashes(mapped).size();
  const Walk outer = walk;
  walk = wanted;
  const int result = next.call<int>(mapped, visit, descriptors, flags);
  walk = outer;
  return result;
}

// Implements fts_open. The paths that fts_read then returns are the new ones.
void* open_trees(NextFunction& next, char* const* paths, int options, void* compare) {
  const std::size_t count = count_of(paths);
  auto** mapped = static_cast<const char**>(__builtin_alloca((count + 1) * sizeof(char*)));
  for (std::size_t i = 0; i <= count; ++i)
    mapped[i] = KPACK_TRANSLATED(AT_FDCWD, paths[i], Use::look);
  return next.call<void*>(mapped, options, compare);
}

FTSENT* checked(FTSENT* entry) {
  if (entry != nullptr && entry->fts_info == FTS_D) check_listing(entry->fts_accpath);
  return entry;
}

// Calls `use` with a socket address and its size, after translating the path of a Unix socket.
template <typename Call>
long with_mapped_address(const sockaddr_un* address, socklen_t size, const Call& use) {
  sockaddr_un mapped{};
  return translate_address(AT_FDCWD, address, size, mapped) ? use(&mapped, socklen_t{sizeof mapped})
                                                            : use(address, size);
}

long use_address(NextFunction& next, int socket, const sockaddr_un* address, socklen_t size) {
  return with_mapped_address(address, size,
                             [&](auto... mapped) { return next.call<int>(socket, mapped...); });
}

long send_message(NextFunction& next, int socket, const msghdr* message, int flags) {
  if (message == nullptr) return next.call(socket, message, flags);
  return with_mapped_address(static_cast<const sockaddr_un*>(message->msg_name),
                             message->msg_namelen, [&](const sockaddr_un* address, socklen_t size) {
                               msghdr mapped = *message;
                               mapped.msg_name = const_cast<sockaddr_un*>(address);
                               mapped.msg_namelen = size;
                               return next.call(socket, &mapped, flags);
                             });
}

}  // namespace

#define TEMPORARY(name)                                            \
  KPACK_WRAP(long, name, nullptr, (char* pattern, long b, long c), \
             make_temporary(next, pattern, b, c))
#define GLOB(name)                                                            \
  KPACK_WRAP(int, name, "GLIBC_2.27",                                         \
             (const char* pattern, int flags, void* on_error, glob_t* found), \
             find_matches(next, pattern, flags, on_error, found))
#define WALK(name, version, is_nftw)                                                       \
  KPACK_WRAP(int, name, version, (const char* path, Visitor visitor, int most, int flags), \
             walk_tree(next, path, {visitor, is_nftw}, most, flags))
#define TREES(name)                                                                  \
  KPACK_WRAP(void*, name, nullptr, (char* const* paths, int options, void* compare), \
             open_trees(next, paths, options, compare))
// Exports `name` without calling the real function of that name.
#define REPLACE(result, name, parameters, call) \
  KPACK_EXPORT(result, name, parameters) {      \
    is_in_run();                                \
    return call;                                \
  }

// NOLINTBEGIN(bugprone-reserved-identifier): the names are libc's.
// clang-format off
REPLACE(char*, getcwd, (char* buffer, std::size_t size), current_folder(buffer, size))
REPLACE(char*, __getcwd_chk, (char* buffer, std::size_t size), current_folder(buffer, size))
REPLACE(char*, get_current_dir_name, (), current_folder(nullptr, 0))
REPLACE(char*, getwd, (char* buffer), current_folder(buffer, PATH_MAX))
REPLACE(char*, __getwd_chk, (char* buffer, std::size_t size), current_folder(buffer, size))
REPLACE(char*, realpath, (const char* path, char* buffer), resolve(path, buffer))
REPLACE(char*, __realpath_chk, (const char* path, char* buffer), resolve(path, buffer))
REPLACE(char*, canonicalize_file_name, (const char* path), resolve(path, nullptr))
REPLACE(long, readlink, (const char* path, char* to, std::size_t size), read_link(AT_FDCWD, path, to, size))
REPLACE(long, __readlink_chk, (const char* path, char* to, std::size_t size), read_link(AT_FDCWD, path, to, size))
REPLACE(long, readlinkat, (int at, const char* path, char* to, std::size_t size), read_link(at, path, to, size))
REPLACE(long, __readlinkat_chk, (int at, const char* path, char* to, std::size_t size), read_link(at, path, to, size))
TEMPORARY(mkstemp) TEMPORARY(mkstemp64) TEMPORARY(mkostemp) TEMPORARY(mkostemp64)
TEMPORARY(mkstemps) TEMPORARY(mkstemps64) TEMPORARY(mkostemps) TEMPORARY(mkostemps64)
TEMPORARY(mkdtemp) TEMPORARY(mktemp)
GLOB(glob) GLOB(glob64)
WALK(ftw, nullptr, false) WALK(ftw64, nullptr, false)
WALK(nftw, "GLIBC_2.3.3", true) WALK(nftw64, "GLIBC_2.3.3", true)
TREES(fts_open) TREES(fts64_open)
KPACK_WRAP(FTSENT*, fts_read, nullptr, (void* trees), checked(next.call<FTSENT*>(trees)))
KPACK_WRAP(FTSENT*, fts64_read, nullptr, (void* trees), checked(next.call<FTSENT*>(trees)))
KPACK_WRAP(long, sendmsg, nullptr, (int socket, const msghdr* message, int flags), send_message(next, socket, message, flags))
KPACK_WRAP(long, bind, nullptr, (int socket, const sockaddr_un* to, socklen_t size), use_address(next, socket, to, size))
KPACK_WRAP(long, connect, nullptr, (int socket, const sockaddr_un* to, socklen_t size),
        is_event_stream(socket) ? 0 : use_address(next, socket, to, size))
KPACK_WRAP(long, sendto, nullptr, (int socket, const void* data, std::size_t length, int flags, const sockaddr_un* to, socklen_t size),
        with_mapped_address(to, size, [&](auto... address) { return next.call(socket, data, length, flags, address...); }))
// clang-format on
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace kpack::loader
