// Decides how to start a program so that the build machine's paths work in it.
//
// A program that runs on a glibc gets the redirector as a preload. That would be fatal on musl, and
// does nothing for a static program, so those start under the watcher (watcher.cpp). A script's #!
// line is followed here, since the kernel would look for the interpreter at its old path.
#pragma once

#include <cstddef>

namespace kpack::loader {

using StringList = const char* const*;

// The arguments of execve.
struct Launch {
  const char* path;
  StringList arguments;
  StringList variables;
};

// The first argument of the starter (starter.cpp). A path and the program's arguments follow.
constexpr const char* start_command = "start";
constexpr const char* watch_command = "watch";

// The size of the memory that prepare_launch() needs for `wanted`.
std::size_t room_for(const Launch& wanted);
// Returns what to give to execve in place of `wanted`. If `wanted` cannot be started, the result
// fails for the same reason.
Launch prepare_launch(const Launch& wanted, char* memory);

// Whether prepare_launch() would do more for the file `path` than put it under the watcher.
bool needs_starter(long folder, const char* path);

inline std::size_t count_of(StringList list) {
  std::size_t count = 0;
  while (list != nullptr && list[count] != nullptr) ++count;
  return count;
}

}  // namespace kpack::loader
