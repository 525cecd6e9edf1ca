// Keeps a framework's report to the runner out of the tests' way.
//
// Catch2 and doctest write their XML while the cases run, and GoogleTest writes its events. In
// place there is no such file, so nothing that a case does may depend on the file or spoil it:
//
//  - The file gets a high descriptor, so that the cases get the numbers that they get in place.
//  - A case that closes every descriptor does not close this one.
//  - A child that a case forks writes to /dev/null, even if it crashes or goes on to run more
//  cases.
//
// GoogleTest sends its events only to a socket, so this file also hands it the runner's file as a
// socket: see base/event_stream.hpp.
#include "loader/report_files.hpp"

#include <cstdio>
#include <initializer_list>
#include <span>
#include <string_view>

#include "base/event_stream.hpp"
#include "loader/interpose.hpp"
#include "loader/own_variables.hpp"

namespace kpack::loader {
namespace {

constexpr long high_descriptor = 960;  // Below the usual limit of 1,024.
// A file that is longer than its heading shows that the cases have begun. Before that, a main()
// may fork in order to run them all in the child.
constexpr long longest_heading = 48;

constinit char** environment_at_start = nullptr;
constinit bool is_started_by_runner = false;
constinit int own_descriptor = -1;
constinit struct stat own_status {};
// Between GoogleTest's calls of getaddrinfo and socket, the path of the file for its events.
[[gnu::tls_model("initial-exec")]] constinit thread_local const char* events_path = nullptr;

constinit NextFunction next_close("close");
constinit NextFunction next_close_range("close_range");
constinit NextFunction next_closefrom("closefrom");

// The framework may have closed its file since, and the number may then be another file's.
bool is_own(long descriptor) {
  struct stat status {};
  return descriptor >= 0 && descriptor == own_descriptor &&
         system_call(SYS_fstat, descriptor, address_of(&status)) == 0 &&
         status.st_dev == own_status.st_dev && status.st_ino == own_status.st_ino;
}

long open_for_writing(const char* path, long flags) {
  return system_call(SYS_openat, AT_FDCWD, address_of(path), O_WRONLY | O_CLOEXEC | flags, 0666);
}

void silence_child() {
  if (!is_own(own_descriptor) ||
      system_call(SYS_lseek, own_descriptor, 0, SEEK_CUR) <= longest_heading)
    return;
  const long nothing = open_for_writing("/dev/null", 0);
  if (nothing < 0) return;
  system_call(SYS_dup3, nothing, own_descriptor, O_CLOEXEC);
  close_file(nothing);
}

// Moves `file` out of the way and guards it, unless another file is guarded already.
int adopt(long file) {
  if (file < 0 || is_own(own_descriptor)) return static_cast<int>(with_errno(file));
  if (const long high = system_call(SYS_fcntl, file, F_DUPFD_CLOEXEC, high_descriptor); high >= 0) {
    close_file(file);
    file = high;
  }
  static constinit NextFunction register_at_fork("__register_atfork");
  if (own_descriptor < 0) register_at_fork.call<int>(nullptr, nullptr, silence_child, nullptr);
  system_call(SYS_fstat, file, address_of(&own_status));
  return own_descriptor = static_cast<int>(file);
}

// The variable also reaches any other GoogleTest program that a wrapper or main() starts first, and
// a wrapper may start the program several times. Only the first process of the program reports.
int open_event_stream(const char* path) {
  const long file = is_started_by_runner ? open_for_writing(path, O_CREAT | O_EXCL) : -1;
  return adopt(file >= 0 ? file : open_for_writing("/dev/null", 0));
}

[[gnu::constructor]] void prepare(int count, char** arguments, char** environment) {
  environment_at_start = environment;
  constexpr std::string_view report_flag = "--gtest_output=xml:";
  for (const std::string_view word : std::span(arguments, static_cast<std::size_t>(count))) {
    is_started_by_runner |=
        word.starts_with(report_flag) && is_report_file(word.data() + report_flag.size(), "w");
  }
  // A child process may close its files between clone and exec, where dlsym is not safe.
  for (NextFunction* function : {&next_close, &next_close_range, &next_closefrom}) function->find();
  dlerror();  // An old libc lacks the last two, which the program must not learn from dlerror.
}

}  // namespace

bool is_report_file(const char* path, const char* mode) {
  return path != nullptr && mode != nullptr && mode[0] == 'w' && is_in_run() &&
         is_in(path, "/scratch");
}

void* open_report_file(const char* path, const char* mode) {
  const int file = adopt(open_for_writing(path, O_CREAT | O_TRUNC));
  return file >= 0 ? fdopen(file, mode) : nullptr;
}

bool is_event_stream(int socket) {
  return is_own(socket);
}

KPACK_EXPORT(int, getaddrinfo, (const char* host, const char* port, void* hints, void* found)) {
  static constinit NextFunction next("getaddrinfo");
  if (host == nullptr || port == nullptr || port[0] != '/' ||
      std::string_view(host) != event_stream_host)
    return next.call<int>(host, port, hints, found);
  const int error = next.call<int>(host, "1", hints, found);
  if (error == 0) events_path = port;
  char** list = environment_at_start != nullptr ? environment_at_start : environ;
  wipe(remove_pair(list, event_stream_variable, event_stream_partner));
  return error;
}

KPACK_EXPORT(int, socket, (int family, int type, int protocol)) {
  static constinit NextFunction next("socket");
  const char* path = events_path;
  events_path = nullptr;
  return path != nullptr ? open_event_stream(path) : next.call<int>(family, type, protocol);
}

KPACK_EXPORT(int, close, (int descriptor)) {
  return is_own(descriptor) ? static_cast<int>(with_errno(-EBADF))
                            : next_close.call<int>(descriptor);
}

KPACK_EXPORT(int, close_range, (unsigned first, unsigned last, int flags)) {
  const auto own = static_cast<unsigned>(own_descriptor);
  if (!is_own(own_descriptor) || own < first || own > last)
    return next_close_range.call<int>(first, last, flags);
  const int below = own > first ? next_close_range.call<int>(first, own - 1, flags) : 0;
  return below == 0 && own < last ? next_close_range.call<int>(own + 1, last, flags) : below;
}

KPACK_EXPORT(void, closefrom, (int first)) {
  if (is_own(own_descriptor) && first <= own_descriptor) {
    for (; first < own_descriptor; ++first) close_file(first);
    ++first;
  }
  next_closefrom.call<int>(first);
}

}  // namespace kpack::loader
