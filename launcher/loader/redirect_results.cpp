// The part of the redirector whose functions give paths back. Those are given as the program knows
// them, so that it can compare them with the ones that it holds.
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

// A buffer of size 0 is from malloc. One that is too small keeps the new path, which works too.
char* give_back(char* path, std::size_t size) {
  const char* old_path = KPACK_MAPPED(map_path_back, path);
  if (old_path == path) return path;
  const std::size_t needed = std::string_view(old_path).size() + 1;
  char* room = size == 0 ? static_cast<char*>(realloc(path, needed)) : path;
  if (room == nullptr || (size != 0 && needed > size)) return path;
  return (TextBuffer({room, needed}) << old_path).c_str();
}

constinit Next next_getcwd("getcwd");
char* current_folder(char* buffer, std::size_t size) {
  // The new path may be longer than the caller has room for.
  char* whole = give_back(next_getcwd.call<char*>(nullptr, 0UL), 0);
  if (whole == nullptr || (buffer == nullptr && size == 0)) return whole;
  const bool fits = std::string_view(whole).size() < size;
  if (fits && buffer == nullptr) buffer = static_cast<char*>(malloc(size));
  if (fits && buffer != nullptr) TextBuffer({buffer, size}) << whole;
  free(whole);
  if (!fits) errno = size == 0 ? EINVAL : ERANGE;
  return fits ? buffer : nullptr;
}

constinit Next next_realpath("realpath", "GLIBC_2.3");
char* resolve(const char* path, char* buffer) {
  return give_back(next_realpath.call<char*>(KPACK_MAPPED(map_path, path), buffer),
                   buffer != nullptr ? PATH_MAX : 0);
}

constinit Next next_readlinkat("readlinkat");
long read_link(int folder, const char* path, char* buffer, std::size_t size) {
  std::array<char, PATH_MAX> whole;
  const long length =
      next_readlinkat.call(folder, KPACK_MAPPED(map_path, path), whole.data(), whole.size() - 1);
  if (length < 0) return length;
  whole[static_cast<std::size_t>(length)] = '\0';
  const std::string_view target = give_back(whole.data(), whole.size());
  std::size_t count = 0;
  for (; count < size && count < target.size(); ++count) buffer[count] = target[count];
  return static_cast<long>(count);
}

// Only the end of the pattern changes, and that is the same in both paths.
long make_temporary(Next& next, char* pattern, long second, long third) {
  const std::string_view mapped = KPACK_MAPPED(map_path, pattern);
  const long result = next.call(mapped.data(), second, third);
  if (mapped.data() == pattern) return result;
  const std::string_view original = pattern;
  for (std::size_t back = 1; original[original.size() - back] != '/'; ++back) {
    pattern[original.size() - back] = mapped[mapped.size() - back];
  }
  return result == address_of(mapped.data()) ? address_of(pattern) : result;
}

int find_matches(Next& next, const char* pattern, int flags, void* on_error, glob_t* found) {
  const char* mapped = KPACK_MAPPED(map_path, pattern);
  const std::size_t earlier = (flags & GLOB_APPEND) != 0 ? found->gl_pathc : 0;
  const int result = next.call<int>(mapped, flags, on_error, found);
  if (result != 0 || mapped == pattern) return result;
  char** paths = found->gl_pathv + ((flags & GLOB_DOOFFS) != 0 ? found->gl_offs : 0);
  for (std::size_t i = earlier; i < found->gl_pathc; ++i) paths[i] = give_back(paths[i], 0);
  return result;
}

// ftw's visitor has no fourth argument, and takes no harm from one.
using Visitor = int (*)(const char*, const void*, int, FTW*);
struct Walk {
  Visitor visitor;
  bool has_place;
};
[[gnu::tls_model("initial-exec")]] thread_local Walk walk;

int visit(const char* path, const void* status, int kind, FTW* place) {
  const std::string_view old_path = KPACK_MAPPED(map_path_back, path);
  FTW old_place = walk.has_place ? *place : FTW{};
  old_place.base = static_cast<int>(old_path.rfind('/') + 1);
  return walk.visitor(old_path.data(), status, kind, &old_place);
}

int walk_tree(Next& next, const char* path, Walk wanted, int descriptors, int flags) {
  const char* mapped = KPACK_MAPPED(map_path, path);
  if (mapped == path) return next.call<int>(path, wanted.visitor, descriptors, flags);
  const Walk outer = walk;
  walk = wanted;
  const int result = next.call<int>(mapped, visit, descriptors, flags);
  walk = outer;
  return result;
}

// The paths that it gives are the new ones.
void* open_trees(Next& next, char* const* paths, int options, void* compare) {
  std::size_t count = 0;
  while (paths[count] != nullptr) ++count;
  auto** mapped = static_cast<const char**>(__builtin_alloca((count + 1) * sizeof(char*)));
  for (std::size_t i = 0; i <= count; ++i) mapped[i] = KPACK_MAPPED(map_path, paths[i]);
  return next.call<void*>(mapped, options, compare);
}

int use_address(Next& next, int socket, const sockaddr_un* address, socklen_t size) {
  constexpr std::size_t header = offsetof(sockaddr_un, sun_path);
  if (address == nullptr || size <= header || size > sizeof *address ||
      address->sun_family != AF_UNIX) {
    return next.call<int>(socket, address, size);
  }
  std::array<char, sizeof address->sun_path + 1> path{};
  for (std::size_t i = 0; i < size - header; ++i) path[i] = address->sun_path[i];
  const std::size_t needed = map_path(path.data(), nullptr);
  if (needed == 0) return next.call<int>(socket, address, size);
  sockaddr_un mapped{AF_UNIX};
  if (needed > sizeof mapped.sun_path) {
    errno = ENAMETOOLONG;
    return -1;
  }
  map_path(path.data(), mapped.sun_path);
  return next.call<int>(socket, &mapped, socklen_t{sizeof mapped});
}

}  // namespace

#define THROUGH(result, name, version, parameters, call) \
  KPACK_EXPORT(result, name, parameters) {               \
    static constinit Next next(#name, version);          \
    return call;                                         \
  }
#define TEMPORARY(name) \
  THROUGH(long, name, nullptr, (char* pattern, long b, long c), make_temporary(next, pattern, b, c))
#define GLOB(name)                                                         \
  THROUGH(int, name, "GLIBC_2.27",                                         \
          (const char* pattern, int flags, void* on_error, glob_t* found), \
          find_matches(next, pattern, flags, on_error, found))
#define WALK(name, version, has_place)                                                  \
  THROUGH(int, name, version, (const char* path, Visitor visitor, int most, int flags), \
          walk_tree(next, path, {visitor, has_place}, most, flags))
#define TREES(name)                                                               \
  THROUGH(void*, name, nullptr, (char* const* paths, int options, void* compare), \
          open_trees(next, paths, options, compare))
#define ADDRESS(name)                                                              \
  THROUGH(int, name, nullptr, (int socket, const sockaddr_un* to, socklen_t size), \
          use_address(next, socket, to, size))
#define AS(result, name, parameters, call) \
  KPACK_EXPORT(result, name, parameters) { \
    return call;                           \
  }

// NOLINTBEGIN(bugprone-reserved-identifier): the names are libc's.
// clang-format off
AS(char*, getcwd, (char* buffer, std::size_t size), current_folder(buffer, size))
AS(char*, __getcwd_chk, (char* buffer, std::size_t size), current_folder(buffer, size))
AS(char*, get_current_dir_name, (), current_folder(nullptr, 0))
AS(char*, getwd, (char* buffer), current_folder(buffer, PATH_MAX))
AS(char*, realpath, (const char* path, char* buffer), resolve(path, buffer))
AS(char*, __realpath_chk, (const char* path, char* buffer), resolve(path, buffer))
AS(char*, canonicalize_file_name, (const char* path), resolve(path, nullptr))
AS(long, readlink, (const char* path, char* to, std::size_t size), read_link(AT_FDCWD, path, to, size))
AS(long, __readlink_chk, (const char* path, char* to, std::size_t size), read_link(AT_FDCWD, path, to, size))
AS(long, readlinkat, (int at, const char* path, char* to, std::size_t size), read_link(at, path, to, size))
AS(long, __readlinkat_chk, (int at, const char* path, char* to, std::size_t size), read_link(at, path, to, size))
TEMPORARY(mkstemp) TEMPORARY(mkstemp64) TEMPORARY(mkostemp) TEMPORARY(mkostemp64)
TEMPORARY(mkstemps) TEMPORARY(mkstemps64) TEMPORARY(mkostemps) TEMPORARY(mkostemps64)
TEMPORARY(mkdtemp)
GLOB(glob) GLOB(glob64)
WALK(ftw, nullptr, false) WALK(ftw64, nullptr, false)
WALK(nftw, "GLIBC_2.3.3", true) WALK(nftw64, "GLIBC_2.3.3", true)
TREES(fts_open) TREES(fts64_open)
ADDRESS(bind) ADDRESS(connect)
// clang-format on
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace kpack::loader
