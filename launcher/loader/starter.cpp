// The starter is a small static program that turns into another, by the rules in launch.hpp. It
// serves whoever cannot apply those rules: the launcher, the watcher, and libc's system and popen.
//
//   RUN/kpack-start start PATH ARGUMENT0 ARGUMENT...   starts PATH, an old path
//   RUN/kpack-start watch PATH ARGUMENT0 ARGUMENT...   starts PATH, a new path, under the watcher
//   RUN/kpack-start debug PATH ARGUMENT...             starts PATH as a debugger's wrapper
//
// Like the shim, it has no libc.
#include <linux/limits.h>

#include <array>

#include "base/exit_codes.hpp"
#include "loader/debugged_test.hpp"
#include "loader/launch.hpp"
#include "loader/misses.hpp"
#include "loader/run_table.hpp"
#include "loader/system_calls.hpp"
#include "loader/text_buffer.hpp"
#include "loader/translate.hpp"
#include "loader/watcher.hpp"

namespace kpack::loader {
namespace {

// The host's shell, which system and popen start first, sets PWD to the new path.
void restore_working_folder(char** environment) {
  static std::array<char, PATH_MAX + 4> text{'P', 'W', 'D', '='};
  for (; *environment != nullptr; ++environment) {
    const std::size_t size = to_old_path(value_of(*environment, "PWD"), text.data() + 4, PATH_MAX);
    if (size > 0 && size <= PATH_MAX) *environment = text.data();
  }
}

}  // namespace

extern "C" [[noreturn]] [[gnu::used]] void starter_main(char** words) {
  const long count = address_of(words[0]);
  const std::string_view self = count >= 3 ? words[1] : "";
  if (!self.starts_with('/') || !load_run_table({self.data(), self.rfind('/')})) {
    write_error("kpack: cannot start a program, since its run has ended or cannot be read\n");
    exit_with(exit_code::test_not_loaded);
  }
  restore_working_folder(words + count + 2);
  Launch launch{words[3], words + 4, words + count + 2};
  if (std::string_view(words[2]) == debug_command)
    launch = enter_debugged_test(words + 3, words + count + 2);
  if (std::string_view(words[2]) != watch_command) {
    char* memory = allocate(room_for(launch));
    launch = memory != nullptr ? prepare_launch(launch, memory) : Launch{"", nullptr, nullptr};
  } else if (!start_watcher(words[1])) {
    // The program must not run, as it might change the build machine's own trees.
    report_miss(MissKind::unwatched, launch.path);
    exit_with(exit_code::test_not_loaded);
  }
  const long error = -system_call(SYS_execve, address_of(launch.path), address_of(launch.arguments),
                                  address_of(launch.variables));
  // An exit code alone would pass a test that is meant to fail.
  std::array<char, 24> number{};
  report_miss(MissKind::not_started, words[3],
              (TextBuffer(number) << ":" << static_cast<unsigned long>(error)).c_str());
  exit_with(exit_code::test_not_loaded);
}

}  // namespace kpack::loader

KPACK_START(starter_main);
