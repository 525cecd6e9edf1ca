// A miss is something that a test wanted and could not have because it runs from a bundle. A test
// with a miss is never green. Code without a libc includes this header too.
//
// A process reports a miss by making a symbolic link in the run's `misses_folder`, since a link
// appears whole or not at all. The link's name starts with the id of the launcher's child that the
// process descends from, and a dot. Its target is the kind, and then a path. The process then waits
// for the runner to remove the link, so that the runner can see which case is running.
#pragma once

namespace kpack {

constexpr const char* misses_folder = "misses";
// Ends the name of a link that its process does not wait for.
constexpr const char* unawaited_suffix = ".unawaited";

enum class MissKind : char {
  opened = 'O',       // The path is a placeholder in the run's tree, or lies in one.
  started = 'S',      // The same, for a program.
  library = 'L',      // The path is that of a library on the build machine.
  unwatched = 'U',    // The program at the path can neither load the redirector nor be traced.
  not_started = 'X',  // The path is followed by a colon and the errno of execve.
};

}  // namespace kpack
