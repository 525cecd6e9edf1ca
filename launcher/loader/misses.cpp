#include "loader/misses.hpp"

#include <linux/limits.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <ctime>

#include "loader/run_table.hpp"
#include "loader/system_calls.hpp"
#include "loader/text_buffer.hpp"

namespace kpack::loader {
namespace {

// Each wait may last a tenth of a second, and a program such as find may have thousands of misses.
constexpr unsigned long most_awaited = 100;
constexpr int milliseconds_to_wait = 10'000;

constinit std::atomic<unsigned long> reported;

// Returns whether the runner removed `link` in time.
bool wait_for_removal(const char* link) {
  const timespec millisecond{0, 1'000'000};
  struct stat status {};
  for (int waited = 0; waited < milliseconds_to_wait; ++waited) {
    if (!stat_path(link, status, AT_FDCWD, AT_SYMLINK_NOFOLLOW)) return true;
    system_call(SYS_nanosleep, address_of(&millisecond));
  }
  return false;
}

// A miss that the runner cannot learn of must not leave the process to pass.
[[noreturn]] void die_of(std::string_view path) {
  write_error("kpack: cannot record that this process needs what was left out: ");
  write_error(path);
  write_error("\n");
  system_call(SYS_kill, system_call(SYS_getpid), SIGKILL);
  __builtin_trap();
}

}  // namespace

bool read_process_file(long process, const char* name, std::span<char> text) {
  TextBuffer path(text);
  const long file =
      open_file((path << "/proc/" << static_cast<unsigned long>(process) << "/" << name).c_str());
  if (file < 0) return false;
  const long size =
      system_call(SYS_read, file, address_of(text.data()), static_cast<long>(text.size() - 1));
  close_file(file);
  text[size > 0 ? static_cast<std::size_t>(size) : 0] = '\0';
  return size > 0;
}

long status_number(long process, std::string_view label) {
  std::array<char, 512> text{};
  if (!read_process_file(process, "status", text)) return 0;
  const std::size_t at = std::string_view(text.data()).find(label);
  if (at == std::string_view::npos) return 0;
  return static_cast<long>(number_at(text.data() + at + label.size() + 1));
}

long ancestor_below(long runner) {
  for (long process = system_call(SYS_getpid); process > 0;) {
    const long parent = status_number(process, "\nPPid:");
    if (parent == runner) return process;
    process = parent;
  }
  return 0;
}

void report_miss(MissKind kind, std::string_view start, std::string_view rest) {
  const RunTable& table = *run_table();
  char* memory = allocate(3UL * PATH_MAX);
  if (memory == nullptr) die_of(start);
  TextBuffer target({memory, PATH_MAX});
  const char letter = static_cast<char>(kind);
  target << std::string_view(&letter, 1) << start << rest;

  const auto ancestor = static_cast<unsigned long>(ancestor_below(table.head->runner));
  const auto process = static_cast<unsigned long>(system_call(SYS_getpid));
  for (long result = -EEXIST; result == -EEXIST;) {
    const unsigned long number = reported++;
    const bool waits = table.head->runner_polls && number < most_awaited;
    const auto link_name = [&](char* buffer, bool is_awaited) {
      return (TextBuffer({buffer, PATH_MAX})
              << table.folder << "/" << misses_folder << "/" << ancestor << "." << process << "."
              << number << (is_awaited ? "" : unawaited_suffix))
          .c_str();
    };
    const char* link = link_name(memory + PATH_MAX, waits);
    result = system_call(SYS_symlinkat, address_of(target.c_str()), AT_FDCWD, address_of(link));
    if (result != 0 && result != -EEXIST) die_of(target.c_str() + 1);
    if (result == 0 && waits && !wait_for_removal(link)) {
      system_call(SYS_renameat, AT_FDCWD, address_of(link), AT_FDCWD,
                  address_of(link_name(memory + 2L * PATH_MAX, false)));
    }
  }
  system_call(SYS_munmap, address_of(memory), 3L * PATH_MAX);
}

}  // namespace kpack::loader
