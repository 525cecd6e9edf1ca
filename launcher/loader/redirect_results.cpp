// The redirector's functions that return paths, or take them inside a structure. A returned path is
// translated back to the old one, so that the program can compare it with its compiled-in paths.
#include <ftw.h>
#include <glob.h>
#include <linux/limits.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cstdlib>

#include "loader/interpose.hpp"
#include "loader/text_buffer.hpp"

namespace kpack::loader {
namespace {

// Replaces the new path in the buffer `path` with the old one, and returns the buffer. A `size` of
// 0 means that the buffer is from malloc and may be reallocated. If the old path does not fit, the
// new path stays, which still leads to the file.
char* restore_old_path(char* path, std::size_t size) {
  const char* old_path = KPACK_MAPPED(map_path_back, path);
  if (old_path == path) return path;
  const std::size_t needed = std::string_view(old_path).size() + 1;
  char* buffer = size == 0 ? static_cast<char*>(realloc(path, needed)) : path;
  if (buffer == nullptr || (size != 0 && needed > size)) return path;
  return (TextBuffer({buffer, needed}) << old_path).c_str();
}

constinit NextFunction next_getcwd("getcwd");
char* current_folder(char* buffer, std::size_t size) {
  // The new path may be longer than the caller has room for.
  char* whole = restore_old_path(next_getcwd.call<char*>(nullptr, 0UL), 0);
  if (whole == nullptr || (buffer == nullptr && size == 0)) return whole;
  const bool fits = std::string_view(whole).size() < size;
  if (fits && buffer == nullptr) buffer = static_cast<char*>(malloc(size));
  if (fits && buffer != nullptr) TextBuffer({buffer, size}) << whole;
  free(whole);
  if (!fits) errno = size == 0 ? EINVAL : ERANGE;
  return fits ? buffer : nullptr;
}

constinit NextFunction next_realpath("realpath", "GLIBC_2.3");
char* resolve(const char* path, char* buffer) {
  return restore_old_path(next_realpath.call<char*>(KPACK_MAPPED(map_path, path), buffer),
                          buffer != nullptr ? PATH_MAX : 0);
}

constinit NextFunction next_readlinkat("readlinkat");
long read_link(int folder, const char* path, char* buffer, std::size_t size) {
  std::array<char, PATH_MAX> whole;
  const long length =
      next_readlinkat.call(folder, KPACK_MAPPED(map_path, path), whole.data(), whole.size() - 1);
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
  const std::string_view mapped = KPACK_MAPPED(map_path, pattern);
  const long result = next.call(mapped.data(), second, third);
  if (mapped.data() == pattern) return result;
  const std::string_view original = pattern;
  for (std::size_t back = 1; original[original.size() - back] != '/'; ++back) {
    pattern[original.size() - back] = mapped[mapped.size() - back];
  }
  pattern[0] = mapped[0];  // mktemp reports an error by emptying the pattern.
  return result == address_of(mapped.data()) ? address_of(pattern) : result;
}

int find_matches(NextFunction& next, const char* pattern, int flags, void* on_error,
                 glob_t* found) {
  const char* mapped = KPACK_MAPPED(map_path, pattern);
  const std::size_t earlier = (flags & GLOB_APPEND) != 0 ? found->gl_pathc : 0;
  const int result = next.call<int>(mapped, flags, on_error, found);
  if (result != 0 || mapped == pattern) return result;
  char** paths = found->gl_pathv + ((flags & GLOB_DOOFFS) != 0 ? found->gl_offs : 0);
  for (std::size_t i = earlier; i < found->gl_pathc; ++i) paths[i] = restore_old_path(paths[i], 0);
  return result;
}

// The callback of nftw. The callback of ftw has no fourth parameter, but passing one is harmless.
using Visitor = int (*)(const char*, const void*, int, FTW*);
struct Walk {
  Visitor visitor;
  bool is_nftw;
};
[[gnu::tls_model("initial-exec")]] thread_local Walk walk;

int visit(const char* path, const void* status, int kind, FTW* place) {
  const std::string_view old_path = KPACK_MAPPED(map_path_back, path);
  FTW old_place = walk.is_nftw ? *place : FTW{};
  old_place.base = static_cast<int>(old_path.rfind('/') + 1);
  return walk.visitor(old_path.data(), status, kind, &old_place);
}

int walk_tree(NextFunction& next, const char* path, Walk wanted, int descriptors, int flags) {
  const char* mapped = KPACK_MAPPED(map_path, path);
  if (mapped == path) return next.call<int>(path, wanted.visitor, descriptors, flags);
  const Walk outer = walk;
  walk = wanted;
  const int result = next.call<int>(mapped, visit, descriptors, flags);
  walk = outer;
  return result;
}

// Implements fts_open. The paths that fts_read then returns are the new ones.
void* open_trees(NextFunction& next, char* const* paths, int options, void* compare) {
  std::size_t count = 0;
  while (paths[count] != nullptr) ++count;
  auto** mapped = static_cast<const char**>(__builtin_alloca((count + 1) * sizeof(char*)));
  for (std::size_t i = 0; i <= count; ++i) mapped[i] = KPACK_MAPPED(map_path, paths[i]);
  return next.call<void*>(mapped, options, compare);
}

// Calls `use` with a socket address and its size, after translating the path of a Unix socket.
template <typename Use>
long with_mapped_address(const sockaddr_un* address, socklen_t size, const Use& use) {
  constexpr std::size_t header = offsetof(sockaddr_un, sun_path);
  if (address == nullptr || size <= header || size > sizeof *address ||
      address->sun_family != AF_UNIX) {
    return use(address, size);
  }
  std::array<char, sizeof address->sun_path + 1> path{};
  for (std::size_t i = 0; i < size - header; ++i) path[i] = address->sun_path[i];
  const std::size_t needed = map_path(path.data(), nullptr);
  if (needed == 0) return use(address, size);
  sockaddr_un mapped{AF_UNIX};
  if (needed > sizeof mapped.sun_path) {
    errno = ENAMETOOLONG;
    return -1;
  }
  map_path(path.data(), mapped.sun_path);
  return use(&mapped, socklen_t{sizeof mapped});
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
#define ADDRESS(name)                                                                 \
  KPACK_WRAP(int, name, nullptr, (int socket, const sockaddr_un* to, socklen_t size), \
             static_cast<int>(with_mapped_address(                                    \
                 to, size, [&](auto... address) { return next.call<int>(socket, address...); })))
// Exports `name` without calling the real function of that name.
#define REPLACE(result, name, parameters, call) \
  KPACK_EXPORT(result, name, parameters) {      \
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
ADDRESS(bind) ADDRESS(connect)
KPACK_WRAP(long, sendto, nullptr, (int socket, const void* data, std::size_t length, int flags, const sockaddr_un* to, socklen_t size),
        with_mapped_address(to, size, [&](auto... address) { return next.call(socket, data, length, flags, address...); }))
// clang-format on
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace kpack::loader
