// The redirector's functions that start programs. They pass the redirector on (launch.hpp), and the
// constructor here hides the variables that do so.
#include <linux/limits.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdlib>

#include "loader/crash_handler.hpp"
#include "loader/interpose.hpp"
#include "loader/launch.hpp"
#include "loader/misses.hpp"
#include "loader/own_variables.hpp"
#include "loader/text_buffer.hpp"

namespace kpack::loader {
namespace {

using std::string_view;

constexpr const char* shell = "/bin/sh";

constinit NextFunction next_execve("execve");

[[gnu::constructor]] void join_run(int /*argc*/, char** /*argv*/, char** at_start) {
  next_execve.find();  // A child may call it between clone and exec, where dlsym is not safe.
  is_in_run();
  const auto texts = remove_pair(at_start, run_variable, "LD_PRELOAD");
  const char* run = texts[0];
  if (run == nullptr) return;
  const char* script = run + string_view(run).rfind('/') + 1;
  if (*script != '\0') system_call(SYS_prctl, PR_SET_NAME, address_of(script));
  wipe(texts);
}

// Returns memory for one start. A child of vfork cannot free what it maps in its parent, and may
// have little stack. So each thread keeps one block, and uses it again.
char* memory_for(const Launch& wanted) {
  [[gnu::tls_model("initial-exec")]] static thread_local char* block;
  [[gnu::tls_model("initial-exec")]] static thread_local std::size_t size;
  const std::size_t room = room_for(wanted) + PATH_MAX;
  if (room > size) {
    if (block != nullptr) system_call(SYS_munmap, address_of(block), static_cast<long>(size));
    block = allocate(2 * room);
    size = block != nullptr ? 2 * room : 0;
  }
  return block;
}

// Finds the program `name` as execvp does, and writes its old path to `buffer`. Returns 0 or an
// errno.
int search_path(const char* name, char* buffer) {
  const char* folders = getenv("PATH");
  int error = ENOENT;
  for (string_view rest = folders != nullptr ? folders : "/bin:/usr/bin"; *name != '\0';) {
    const std::size_t colon = rest.find(':');
    const string_view folder(rest.data(), colon < rest.size() ? colon : rest.size());
    TextBuffer({buffer, PATH_MAX}) << (folder.empty() ? "." : folder) << "/" << name;
    const Translation translation(buffer);
    const char* path = translation.result(AT_FDCWD, Use::look, buffer + PATH_MAX);
    if (struct stat status{}; stat_path(path, status)) {
      if (S_ISREG(status.st_mode) &&
          system_call(SYS_faccessat, AT_FDCWD, address_of(path), X_OK) == 0)
        return 0;
      error = EACCES;
    }
    if (colon >= rest.size()) break;
    rest.remove_prefix(colon + 1);
  }
  return error;
}

enum class Search { no, yes };

// Calls `start`, which returns 0 or an errno, with what launch.hpp makes of `wanted`.
template <typename Start>
int launch(Launch wanted, Search search, const Start& start) {
  if (wanted.path == nullptr || !is_in_run()) return start(wanted);
  char* memory = memory_for(wanted);
  if (memory == nullptr) return ENOMEM;
  if (search == Search::yes && string_view(wanted.path).find('/') == string_view::npos) {
    if (const int error = search_path(wanted.path, memory)) return error;
    wanted.path = memory;
  }
  return start(prepare_launch(wanted, memory + PATH_MAX));
}

int exec(const Launch& wanted, Search search = Search::no) {
  errno = launch(wanted, search, [](const Launch& ready) {
    yield_to_crash();
    next_execve.call<int>(ready.path, ready.arguments, ready.variables);
    return errno;
  });
  if (errno != ENOEXEC || search == Search::no) return -1;

  // execvp gives a script without a #! line to the shell.
  const std::size_t count = count_of(wanted.arguments);
  auto** arguments = static_cast<const char**>(__builtin_alloca((count + 3) * sizeof(char*)));
  char* found =
      static_cast<char*>(__builtin_alloca(3UL * PATH_MAX + 2 * run_table()->longest_path));
  const bool is_searched = string_view(wanted.path).find('/') == string_view::npos;
  arguments[0] = shell;
  arguments[1] = is_searched && search_path(wanted.path, found) == 0 ? found : wanted.path;
  arguments[2] = nullptr;
  for (std::size_t i = 1; i <= count; ++i) arguments[i + 1] = wanted.arguments[i];
  return exec({shell, arguments, wanted.variables});
}

// Implements execveat and fexecve.
int exec_at(int folder, const char* path, StringList arguments, StringList variables) {
  if (folder == AT_FDCWD || path[0] == '/') return exec({path, arguments, variables});
  const std::size_t size = string_view(path).size() + 40;
  TextBuffer whole({static_cast<char*>(__builtin_alloca(size)), size});
  whole << "/proc/self/fd/" << static_cast<unsigned long>(folder) << (path[0] != '\0' ? "/" : "")
        << path;
  return exec({whole.c_str(), arguments, variables});
}

enum class EnvironmentSource { inherited, last_argument };

// Implements execl and its relatives, whose arguments are `name` and then `rest`, up to a null.
int exec_variadic(const char* program, Search search, const char* name, va_list rest,
                  EnvironmentSource from) {
  va_list counted;
  va_copy(counted, rest);
  std::size_t count = 0;
  for (const char* each = name; each != nullptr; each = va_arg(counted, const char*)) ++count;
  va_end(counted);
  auto** arguments = static_cast<const char**>(__builtin_alloca((count + 1) * sizeof(char*)));
  for (std::size_t i = 0; i <= count; ++i) arguments[i] = i == 0 ? name : va_arg(rest, const char*);
  return exec({program, arguments,
               from == EnvironmentSource::inherited ? environ : va_arg(rest, StringList)},
              search);
}

// A spawned child may change its folder first, so that only the child can find a relative path.
constinit std::atomic<bool> children_change_folder;

// Implements posix_spawn and its relatives, which return an error number and do not set errno.
int spawn(NextFunction& next, void* child, Launch wanted, Search search, void* actions,
          void* attributes) {
  if (next.find() == nullptr) return ENOSYS;
  const string_view path = wanted.path;
  if (children_change_folder && actions != nullptr && is_in_run() && !path.starts_with('/') &&
      (search == Search::no || path.find('/') != string_view::npos)) {
    const std::size_t count = count_of(wanted.arguments);
    auto** words = static_cast<const char**>(__builtin_alloca((count + 4) * sizeof(char*)));
    TextBuffer starter({static_cast<char*>(__builtin_alloca(PATH_MAX)), PATH_MAX});
    words[0] = (starter << run_table()->plain_path << "/" << starter_name).c_str();
    words[1] = start_command;
    words[2] = wanted.path;
    for (std::size_t i = 0; i <= count; ++i)
      words[i + 3] = i < count ? wanted.arguments[i] : nullptr;
    wanted = {words[0], words, wanted.variables};
  }
  return launch(wanted, search, [&](const Launch& ready) {
    return next.call<int>(child, ready.path, actions, attributes, ready.arguments, ready.variables);
  });
}

// system and popen start the host's /bin/sh past the redirector. So that shell is told only to hand
// over to the starter, which runs `command` as any other program would.
template <typename Run>
auto through_starter(const char* command, const Run& run) {
  if (command == nullptr || run_table() == nullptr) return run(command);
  if (!exists(shell)) report_miss(MissKind::not_started, shell, ":2");
  const std::size_t size = 4 * string_view(command).size() + PATH_MAX;
  char* buffer = allocate(size);
  if (buffer == nullptr) return run("exit 127");
  TextBuffer text({buffer, size});
  text << "exec " << run_table()->plain_path << "/" << starter_name << " " << start_command << " "
       << shell << " sh -c '";
  for (const char& c : string_view(command)) text << (c == '\'' ? "'\\''" : string_view(&c, 1));
  const auto result = run((text << "'").c_str());
  system_call(SYS_munmap, address_of(buffer), static_cast<long>(size));
  return result;
}

// wordexp lists folders past the redirector, so it gets the new paths.
int expand_words(NextFunction& next, const char* words, void* result, int flags) {
  const std::size_t size = run_table() != nullptr ? translate_text(words, nullptr) : 0;
  char* mapped = static_cast<char*>(__builtin_alloca(size + 1));
  return next.call<int>(size != 0 && translate_text(words, mapped) != 0 ? mapped : words, result,
                        flags);
}

}  // namespace

KPACK_EXPORT(int, execve, (const char* path, StringList arguments, StringList variables)) {
  return exec({path, arguments, variables});
}
KPACK_EXPORT(int, execv, (const char* path, StringList arguments)) {
  return exec({path, arguments, environ});
}
KPACK_EXPORT(int, execvpe, (const char* name, StringList arguments, StringList variables)) {
  return exec({name, arguments, variables}, Search::yes);
}
KPACK_EXPORT(int, execvp, (const char* name, StringList arguments)) {
  return exec({name, arguments, environ}, Search::yes);
}
KPACK_EXPORT(int, execveat,
             (int folder, const char* path, StringList arguments, StringList variables)) {
  return exec_at(folder, path, arguments, variables);
}
KPACK_EXPORT(int, fexecve, (int file, StringList arguments, StringList variables)) {
  return exec_at(file, "", arguments, variables);
}

#define EXEC_VARIADIC(name, search, variables)                                 \
  KPACK_EXPORT(int, name, (const char* program, const char* first, ...)) {     \
    va_list rest;                                                              \
    va_start(rest, first);                                                     \
    const int result = exec_variadic(program, search, first, rest, variables); \
    va_end(rest);                                                              \
    return result;                                                             \
  }
EXEC_VARIADIC(execl, Search::no, EnvironmentSource::inherited)
EXEC_VARIADIC(execle, Search::no, EnvironmentSource::last_argument)
EXEC_VARIADIC(execlp, Search::yes, EnvironmentSource::inherited)

#define SPAWN(name, version, search)                                             \
  KPACK_WRAP(int, name, version,                                                 \
             (void* child, const char* program, void* actions, void* attributes, \
              StringList arguments, StringList variables),                       \
             spawn(next, child, {program, arguments, variables}, search, actions, attributes))
SPAWN(posix_spawn, "GLIBC_2.15", Search::no)
SPAWN(posix_spawnp, "GLIBC_2.15", Search::yes)
SPAWN(pidfd_spawn, nullptr, Search::no)
SPAWN(pidfd_spawnp, nullptr, Search::yes)

KPACK_WRAP(int, posix_spawn_file_actions_addchdir_np, nullptr, (void* actions, const char* path),
           (children_change_folder = true,
            next.call<int>(actions, KPACK_TRANSLATED(AT_FDCWD, path, Use::read))))

KPACK_WRAP(int, system, nullptr, (const char* command),
           through_starter(command, [](const char* line) { return next.call<int>(line); }))
KPACK_WRAP(void*, popen, nullptr, (const char* command, const char* mode),
           through_starter(command, [&](const char* line) { return next.call<void*>(line, mode); }))
KPACK_WRAP(int, wordexp, nullptr, (const char* words, void* result, int flags),
           expand_words(next, words, result, flags))

}  // namespace kpack::loader
