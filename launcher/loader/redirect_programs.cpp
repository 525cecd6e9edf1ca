// The part of the redirector that starts programs. A child may be the host's, and have no
// redirector, so the paths in its arguments and variables are replaced too.
#include <unistd.h>

#include <array>
#include <cstdarg>

#include "loader/interpose.hpp"
#include "loader/plan_format.hpp"
#include "loader/system_calls.hpp"

namespace kpack::loader {
namespace {

using List = const char* const*;

constinit Next next_execve("execve");
constinit Next next_execvpe("execvpe");
constinit Next next_execveat("execveat");
constinit Next next_spawn("posix_spawn", "GLIBC_2.15");
constinit Next next_spawnp("posix_spawnp", "GLIBC_2.15");

// A child may call these between clone and exec, where dlsym would not be safe.
[[gnu::constructor]] void find_early() {
  next_execve.find();
  next_execvpe.find();
}

std::size_t count_of(List list) {
  std::size_t count = 0;
  while (list != nullptr && list[count] != nullptr) ++count;
  return count;
}

// Few lists hold an old path, and the others need no room on a stack that may be small.
template <typename Use>
int with_mapped(List list, const Use& use) {
  const std::size_t count = count_of(list);
  bool any = false;
  for (std::size_t i = 0; i < count; ++i) any |= map_text(list[i], nullptr) != 0;
  if (!any) return use(list);
  auto** mapped = static_cast<const char**>(__builtin_alloca((count + 1) * sizeof(char*)));
  for (std::size_t i = 0; i <= count; ++i) mapped[i] = KPACK_MAPPED(map_text, list[i]);
  return use(mapped);
}

// Its plan then ends with the redirector's name.
bool is_redirected(const char* program) {
  constexpr std::string_view name = redirector_name;
  std::array<char, name.size() + 1> end{};
  const long file = program != nullptr ? open_file(program) : -1;
  if (file < 0) return false;
  read_at(file, end.data(), end.size(), static_cast<std::size_t>(file_size(file)) - end.size());
  close_file(file);
  return std::string_view(end.data(), name.size()) == name;
}

template <typename Start>
int start(const char* program, List arguments, List variables, const Start& with) {
  const char* path = KPACK_MAPPED(map_path, program);
  const auto with_arguments = [&](List new_arguments) {
    return with_mapped(
        variables, [&](List new_variables) { return with(path, new_arguments, new_variables); });
  };
  // A death test's child must find its own __FILE__ in an argument.
  return is_redirected(path) ? with_arguments(arguments) : with_mapped(arguments, with_arguments);
}

int become(Next& next, const char* program, List arguments, List variables) {
  return start(program, arguments, variables,
               [&](auto... mapped) { return next.call<int>(mapped...); });
}

enum class Variables { inherited, last_argument };

int become_by_list(Next& next, const char* program, const char* name, va_list rest,
                   Variables from) {
  va_list counted;
  va_copy(counted, rest);
  std::size_t count = 0;
  for (const char* each = name; each != nullptr; each = va_arg(counted, const char*)) ++count;
  va_end(counted);
  auto** arguments = static_cast<const char**>(__builtin_alloca((count + 1) * sizeof(char*)));
  for (std::size_t i = 0; i <= count; ++i) arguments[i] = i == 0 ? name : va_arg(rest, const char*);
  return become(next, program, arguments,
                from == Variables::inherited ? environ : va_arg(rest, List));
}

int spawn(Next& next, void* child, const char* program, void* actions, void* attributes,
          List arguments, List variables) {
  return start(program, arguments, variables, [&](const char* path, auto... lists) {
    return next.call<int>(child, path, actions, attributes, lists...);
  });
}

}  // namespace

KPACK_EXPORT(int, execve, (const char* path, List arguments, List variables)) {
  return become(next_execve, path, arguments, variables);
}
KPACK_EXPORT(int, execv, (const char* path, List arguments)) {
  return become(next_execve, path, arguments, environ);
}
KPACK_EXPORT(int, execvpe, (const char* name, List arguments, List variables)) {
  return become(next_execvpe, name, arguments, variables);
}
KPACK_EXPORT(int, execvp, (const char* name, List arguments)) {
  return become(next_execvpe, name, arguments, environ);
}
KPACK_EXPORT(int, execveat,
             (int folder, const char* path, List arguments, List variables, int flags)) {
  return start(path, arguments, variables,
               [&](auto... mapped) { return next_execveat.call<int>(folder, mapped..., flags); });
}

#define BY_LIST(name, next, variables)                                        \
  KPACK_EXPORT(int, name, (const char* program, const char* first, ...)) {    \
    va_list rest;                                                             \
    va_start(rest, first);                                                    \
    const int result = become_by_list(next, program, first, rest, variables); \
    va_end(rest);                                                             \
    return result;                                                            \
  }
BY_LIST(execl, next_execve, Variables::inherited)
BY_LIST(execle, next_execve, Variables::last_argument)
BY_LIST(execlp, next_execvpe, Variables::inherited)

KPACK_EXPORT(int, posix_spawn,
             (void* child, const char* path, void* actions, void* attributes, List arguments,
              List variables)) {
  return spawn(next_spawn, child, path, actions, attributes, arguments, variables);
}
KPACK_EXPORT(int, posix_spawnp,
             (void* child, const char* name, void* actions, void* attributes, List arguments,
              List variables)) {
  return spawn(next_spawnp, child, name, actions, attributes, arguments, variables);
}

KPACK_EXPORT(int, system, (const char* command)) {
  static constinit Next next("system");
  return next.call<int>(KPACK_MAPPED(map_text, command));
}
KPACK_EXPORT(void*, popen, (const char* command, const char* mode)) {
  static constinit Next next("popen");
  return next.call<void*>(KPACK_MAPPED(map_text, command), mode);
}
KPACK_EXPORT(int, wordexp, (const char* words, void* result, int flags)) {
  static constinit Next next("wordexp");
  return next.call<int>(KPACK_MAPPED(map_text, words), result, flags);
}

}  // namespace kpack::loader
