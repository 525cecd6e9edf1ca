// The redirector's functions that start programs. The new program may be one of the host's, which
// has no redirector, so the old paths in its arguments and variables are translated too.
#include <unistd.h>

#include <array>
#include <cstdarg>

#include "loader/interpose.hpp"
#include "loader/plan.hpp"
#include "loader/system_calls.hpp"

namespace kpack::loader {
namespace {

using StringList = const char* const*;

constinit NextFunction next_execve("execve");
constinit NextFunction next_execvpe("execvpe");
constinit NextFunction next_execveat("execveat");
constinit NextFunction next_fexecve("fexecve");

// A child process may call these functions between clone and exec, where dlsym is not safe.
[[gnu::constructor]] void find_early() {
  next_execve.find();
  next_execvpe.find();
  next_fexecve.find();
}

std::size_t count_of(StringList list) {
  std::size_t count = 0;
  while (list != nullptr && list[count] != nullptr) ++count;
  return count;
}

// Calls `use` with the translation of `list`. The stack may be small, so a list without old paths,
// as most are, is not copied.
template <typename Use>
int with_mapped(StringList list, const Use& use) {
  const std::size_t count = count_of(list);
  bool any = false;
  for (std::size_t i = 0; i < count; ++i) any |= map_text(list[i], nullptr) != 0;
  if (!any) return use(list);
  auto** mapped = static_cast<const char**>(__builtin_alloca((count + 1) * sizeof(char*)));
  for (std::size_t i = 0; i <= count; ++i) mapped[i] = KPACK_MAPPED(map_text, list[i]);
  return use(mapped);
}

// Whether `program` will load the redirector itself. The plan at the end of its file then ends with
// the redirector's name.
bool is_redirected(const char* program) {
  constexpr std::string_view name = redirector_name;
  std::array<char, name.size() + 1> end{};
  const long file = program != nullptr ? open_file(program) : -1;
  if (file < 0) return false;
  read_at(file, end.data(), end.size(), static_cast<std::size_t>(file_size(file)) - end.size());
  close_file(file);
  return std::string_view(end.data(), name.size()) == name;
}

// Calls `launch` with the translated path, arguments and variables.
template <typename Launch>
int launch_mapped(const char* program, StringList arguments, StringList variables,
                  const Launch& launch) {
  const char* path = KPACK_MAPPED(map_path, program);
  const auto with_arguments = [&](StringList new_arguments) {
    return with_mapped(variables, [&](StringList new_variables) {
      return launch(path, new_arguments, new_variables);
    });
  };
  // A redirected program gets its arguments unchanged. The child of a GoogleTest death test, for
  // example, compares an argument with its own __FILE__.
  return is_redirected(path) ? with_arguments(arguments) : with_mapped(arguments, with_arguments);
}

int exec(NextFunction& next, const char* program, StringList arguments, StringList variables) {
  return launch_mapped(program, arguments, variables,
                       [&](auto... mapped) { return next.call<int>(mapped...); });
}

enum class EnvironmentSource { inherited, last_argument };

// Implements execl and its relatives, whose arguments are `name` and then `rest`, up to a null.
int exec_variadic(NextFunction& next, const char* program, const char* name, va_list rest,
                  EnvironmentSource from) {
  va_list counted;
  va_copy(counted, rest);
  std::size_t count = 0;
  for (const char* each = name; each != nullptr; each = va_arg(counted, const char*)) ++count;
  va_end(counted);
  auto** arguments = static_cast<const char**>(__builtin_alloca((count + 1) * sizeof(char*)));
  for (std::size_t i = 0; i <= count; ++i) arguments[i] = i == 0 ? name : va_arg(rest, const char*);
  return exec(next, program, arguments,
              from == EnvironmentSource::inherited ? environ : va_arg(rest, StringList));
}

// Implements posix_spawn and its relatives, which return an error number and do not set errno.
int spawn(NextFunction& next, void* child, const char* program, void* actions, void* attributes,
          StringList arguments, StringList variables) {
  if (next.find() == nullptr) return ENOSYS;
  return launch_mapped(program, arguments, variables, [&](const char* path, auto... lists) {
    return next.call<int>(child, path, actions, attributes, lists...);
  });
}

}  // namespace

KPACK_EXPORT(int, execve, (const char* path, StringList arguments, StringList variables)) {
  return exec(next_execve, path, arguments, variables);
}
KPACK_EXPORT(int, execv, (const char* path, StringList arguments)) {
  return exec(next_execve, path, arguments, environ);
}
KPACK_EXPORT(int, execvpe, (const char* name, StringList arguments, StringList variables)) {
  return exec(next_execvpe, name, arguments, variables);
}
KPACK_EXPORT(int, execvp, (const char* name, StringList arguments)) {
  return exec(next_execvpe, name, arguments, environ);
}
KPACK_EXPORT(int, execveat,
             (int folder, const char* path, StringList arguments, StringList variables,
              int flags)) {
  return launch_mapped(path, arguments, variables, [&](auto... mapped) {
    return next_execveat.call<int>(folder, mapped..., flags);
  });
}
KPACK_EXPORT(int, fexecve, (int file, StringList arguments, StringList variables)) {
  return launch_mapped(nullptr, arguments, variables, [&](const char* /*path*/, auto... lists) {
    return next_fexecve.call<int>(file, lists...);
  });
}

#define EXEC_VARIADIC(name, next, variables)                                 \
  KPACK_EXPORT(int, name, (const char* program, const char* first, ...)) {   \
    va_list rest;                                                            \
    va_start(rest, first);                                                   \
    const int result = exec_variadic(next, program, first, rest, variables); \
    va_end(rest);                                                            \
    return result;                                                           \
  }
EXEC_VARIADIC(execl, next_execve, EnvironmentSource::inherited)
EXEC_VARIADIC(execle, next_execve, EnvironmentSource::last_argument)
EXEC_VARIADIC(execlp, next_execvpe, EnvironmentSource::inherited)

#define SPAWN(name, version)                                                     \
  KPACK_WRAP(int, name, version,                                                 \
             (void* child, const char* program, void* actions, void* attributes, \
              StringList arguments, StringList variables),                       \
             spawn(next, child, program, actions, attributes, arguments, variables))
SPAWN(posix_spawn, "GLIBC_2.15")
SPAWN(posix_spawnp, "GLIBC_2.15")
SPAWN(pidfd_spawn, nullptr)
SPAWN(pidfd_spawnp, nullptr)

KPACK_WRAP(int, system, nullptr, (const char* command),
           next.call<int>(KPACK_MAPPED(map_text, command)))
KPACK_WRAP(void*, popen, nullptr, (const char* command, const char* mode),
           next.call<void*>(KPACK_MAPPED(map_text, command), mode))
KPACK_WRAP(int, wordexp, nullptr, (const char* words, void* result, int flags),
           next.call<int>(KPACK_MAPPED(map_text, words), result, flags))

}  // namespace kpack::loader
