// The launcher appends two things to each dynamic program: the shim's path, ended by a NUL, and the
// plan, which tells the loader how to load that program.
//
// The plan is a list of records. For example, "Nlibz.so.1\0../lib/libz.so.1.3\0" says where to find
// libz.so.1. A record is a one-byte tag, a key, a NUL, a value and a NUL. The key may be empty.
//
// The plan is kept in the program's file so that it applies however the program is started: with an
// empty environment, through /proc/self/exe, or as a copy.
#pragma once

#include <cstddef>
#include <string_view>

namespace kpack::loader {

enum class Tag : char {
  loader = 'L',         // The path of the ld.so to use.
  audit_module = 'A',   // The path of the audit module.
  preloads = 'P',       // Libraries to add to LD_PRELOAD.
  tls_bytes = 'T',      // The thread-local storage of the libraries that are loaded at the start.
  tls_alignment = 'U',  // The alignment that this storage needs, if it is unusual.
  search_path = 'H',    // Folders to search for the host's libraries, after LD_LIBRARY_PATH.
  host_folders = 'F',   // The folders in search_path that must also come after ld.so.cache.

  runs = 'W',  // The folder that contains the trees of all runs.

  // These records find libraries. The value is a path, either absolute or relative to the program's
  // folder.
  requester = 'Q',      // The next record applies only to requests from this file.
  name = 'N',           // The key is the name that ld.so is asked for.
  searched_name = 'D',  // Like `name`, but the test's own LD_LIBRARY_PATH comes first.
  ending = 'E',         // The key is the end of a requested path that does not exist.
  left_out = 'O',       // The key is a name that led to the value in place, and to nothing now.

  python = 'Y',            // The program is the packed Python.
  executable_stack = 'X',  // The launcher has marked the program as needing one.
  gconv = 'G',             // The folder of iconv's modules, if the packed glibc is in use.
  locales = 'C',           // The folder of the packed locales, to try before the host's.
  spare_locales = 'S',     // The folder of the packed locales, to try after the host's.
};

// LD_PRELOAD cannot contain a path with a space or a colon. So it gets this bare name, which the
// audit module resolves from the plan.
constexpr const char* preload_name = "kpack-preload.so";

struct Record {
  Tag tag{};
  std::string_view key;
  const char* value = nullptr;
};

// Reads the plan of the running program.
class Plan {
 public:
  // Returns the running program's plan, or an empty plan if it cannot be read.
  static Plan read();

  // Returns the value of the first record with this tag, or null if there is none.
  [[nodiscard]] const char* find(Tag tag) const;
  // Moves the first record into `record`, or returns false if none is left. To loop over a plan,
  // call this on a copy.
  bool pop(Record& record);

 private:
  std::string_view records_;
};

constexpr const char* handoff_variable = "KPACK_HANDOFF";

// The shim adds this many variables. The number must be even, because the audit module turns their
// slots into entries of the auxiliary vector, which are two words each.
constexpr std::size_t added_variables = 6;

// The data that the shim passes to the audit module. The last variable of the environment,
// KPACK_HANDOFF, contains its address.
struct Handoff {
  char** environment;  // The original environment, on the kernel's stack.
  std::size_t variable_count;
  Plan plan;
  const char* user_library_path;  // The original LD_LIBRARY_PATH, or null.
  long audit_file;                // A descriptor that the audit module must close, or -1.
  const char* loader_base;        // Where the shim has mapped ld.so.
  void (*tell_debugger)();        // Has a debugger read the list of libraries again.
};

}  // namespace kpack::loader
