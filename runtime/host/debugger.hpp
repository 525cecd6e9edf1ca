// Finds this machine's gdb, and writes the commands that both --debugger and `kpack debug` give it.
#pragma once

#include <functional>
#include <string>

#include "base/environment.hpp"
#include "bundle/path_map.hpp"

namespace kpack {

// Returns the command in KPACK_DEBUGGER, or else the first of `programs` that is installed. Each is
// a name or a path. Throws if there is none.
Strings find_debugger(const Strings& programs, const Environment& environment);

// Returns the names and the usual paths of the vendors' own debuggers for `platforms`, best first.
Strings vendor_debuggers(const Strings& platforms, const Environment& environment);

// Returns the commands that make gdb read the packed sources. `path_of` locates an entry.
Strings commands_to_find_sources(const PathMap& paths,
                                 const std::function<std::string(const std::string&)>& path_of);

// Returns the command that lets gdb load the libthread_db that lies beside a packed libc in
// `folder`. gdb needs that library for thread-local variables if this machine's glibc is another.
std::string command_to_trust(const std::string& folder);

// Adds each of `commands` to `arguments`, after `flag`, which is -ex or -iex.
void add_commands(Strings& arguments, const char* flag, const Strings& commands);

}  // namespace kpack
