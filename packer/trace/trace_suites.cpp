#include "trace/trace_suites.hpp"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <ctime>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "elf/system_libraries.hpp"
#include "files/secrets.hpp"
#include "gpu/known_libraries.hpp"
#include "host/host.hpp"
#include "host/test_command.hpp"
#include "libraries/glibc.hpp"
#include "model/file_info.hpp"
#include "options/options.hpp"
#include "trace/in_place.hpp"

namespace kpack {
namespace {

constexpr long ptrace_options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                                PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
constexpr int system_call_stop = SIGTRAP | 0x80;

volatile std::sig_atomic_t out_of_time;

std::string read_text(pid_t thread, unsigned long address) {
  std::string text;
  for (; text.size() < PATH_MAX && text.find('\0') == std::string::npos; address += sizeof(long)) {
    errno = 0;
    append(text, ptrace(PTRACE_PEEKDATA, thread, address, nullptr));
    if (errno != 0) return {};
  }
  return text.substr(0, text.find('\0'));
}

struct Opened {
  long descriptor = -1;
  unsigned long path = 0;  // The address of the path in the thread's memory.
};

// Returns the file that `thread` has opened, if the thread is returning from open or openat.
Opened opened_by(pid_t thread) {
  user_regs_struct all{};
  iovec place{&all, sizeof all};
  if (ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &place) != 0) return {};
#if defined(__x86_64__)
  // On the way into a call, its result is -ENOSYS.
  if (all.orig_rax == SYS_open) return {static_cast<long>(all.rax), all.rdi};
  if (all.orig_rax == SYS_openat) return {static_cast<long>(all.rax), all.rsi};
#else
  // The kernel puts 1 in x7 on the way out.
  if (all.regs[8] == SYS_openat && all.regs[7] == 1)
    return {static_cast<long>(all.regs[0]), all.regs[1]};
#endif
  return {};
}

// Whether `thread` has become a bundle's starter, which is about to have a watcher trace it.
bool wants_own_tracer(pid_t thread) {
  const Strings words =
      split(try_read_file(sformat("/proc/{}/cmdline", thread)).value_or(""), std::string(1, '\0'));
  return words.size() > 2 && name_of(words[0]) == "kpack-start" && words[1] == "watch";
}

class Tracer {
 public:
  explicit Tracer(pid_t first) : first_(first), threads_{first} {
    clock_gettime(CLOCK_REALTIME, &start_);
  }

  Trace follow(unsigned seconds) {
    while (!threads_.empty()) {
      if (out_of_time != 0 || ended_) {
        for (const pid_t thread : threads_) kill(thread, SIGKILL);
      }
      int status = 0;
      const pid_t thread = waitpid(-1, &status, __WALL);
      if (thread < 0 && errno != EINTR) break;
      if (thread > 0) handle(thread, status);
    }
    if (out_of_time != 0) {
      trace_.ending = {Ending::Kind::timed_out, 0, sformat("the timeout of {} s", seconds)};
    }
    for (auto& [program, paths] : trace_.opened) {
      std::erase_if(paths, [&](const auto& path) { return is_gone_or_changed(path); });
    }
    std::erase_if(trace_.started, [&](const auto& path) { return is_gone_or_changed(path); });
    return std::move(trace_);
  }

 private:
  [[nodiscard]] bool is_gone_or_changed(const std::string& path) const {
    const auto status = status_of(path);
    return !status || std::tie(status->st_mtim.tv_sec, status->st_mtim.tv_nsec) >
                          std::tie(start_.tv_sec, start_.tv_nsec);
  }

  void handle(pid_t thread, int status) {
    if (!WIFSTOPPED(status)) {
      threads_.erase(thread);
      if (thread == first_) trace_.ending = Ending::from_wait_status(status);
      ended_ |= thread == first_;
      return;
    }
    const bool is_new = threads_.insert(thread).second;
    const int signal = WSTOPSIG(status);
    if (status >> 16 == PTRACE_EVENT_EXEC) note_start(thread);
    if (!std::exchange(began_, true)) {
      ptrace(PTRACE_SETOPTIONS, thread, nullptr, ptrace_options);
    } else if (signal == system_call_stop) {
      note_call(thread);
    } else if (status >> 16 == PTRACE_EVENT_EXEC && wants_own_tracer(thread)) {
      threads_.erase(thread);
      ptrace(PTRACE_DETACH, thread, nullptr, nullptr);
      return;
    } else if (status >> 16 == 0 && !(is_new && signal == SIGSTOP)) {  // Pass the signal on.
      ptrace(PTRACE_SYSCALL, thread, nullptr, static_cast<long>(signal));
      return;
    }
    ptrace(PTRACE_SYSCALL, thread, nullptr, nullptr);
  }

  // The auxiliary vector has the path that was given to execve, even for a script or a link.
  void note_start(pid_t thread) {
    const std::string vector = try_read_file(sformat("/proc/{}/auxv", thread)).value_or("");
    for (std::size_t at = 0; at + sizeof(Elf64_auxv_t) <= vector.size();
         at += sizeof(Elf64_auxv_t)) {
      const auto entry = ByteView(vector).read<Elf64_auxv_t>(at);
      const std::string path = entry.a_type == AT_EXECFN ? read_text(thread, entry.a_un.a_val) : "";
      if (path.starts_with('/') && !is_within(path, "/proc"))
        trace_.started.insert(normal_path(path));
    }
  }

  void note_call(pid_t thread) {
    const auto [descriptor, path] = opened_by(thread);
    if (descriptor < 0) return;
    const auto real = read_link(sformat("/proc/{}/fd/{}", thread, descriptor));
    const auto program = read_link(sformat("/proc/{}/exe", thread));
    if (!real || !program || !(is_file(*real) || is_folder(*real))) return;
    // The program may have asked for a link, and will ask for the same name on the target.
    const std::string asked = normal_path(read_text(thread, path));
    const bool is_same_file =
        asked.starts_with('/') && !is_within(asked, "/proc") && try_real_path(asked) == real;
    trace_.opened[*program].insert(is_same_file ? asked : *real);
  }

  pid_t first_;
  std::set<pid_t> threads_;
  timespec start_{};
  bool began_ = false;
  bool ended_ = false;
  Trace trace_;
};

constexpr unsigned seconds_for_a_suite = 1500;

// Says whether `path` is a setting, a cache or a plugin of which every machine has its own copy.
bool belongs_to_the_host(const std::string& path) {
  return matches_any(
      {"/etc/*", "/run/*", "/var/lib/*", "/var/cache/*", "*/gconv/*", "/usr/*/locale/*",
       "/usr/share/zoneinfo/*", "/usr/lib/debug/*", "*/libnss_*", "*/terminfo/*", "/usr/lib/ssl/*",
       "*/__pycache__/*",
       // The plugins of the site's libraries and drivers.
       "*/openmpi/mca_*", "*/openmpi3/mca_*", "*/pmix/*", "*/ucx/lib*_*", "*/libfabric/lib*-fi.so*",
       "*/libibverbs/*", "*/hwloc/*", "*/pocl/*", "*/dri/*"},
      path);
}

Strings opencl_stems() {
  Strings names = opencl_drivers(Environment::inherited());
  for (auto& name : names) name = library_stem(name);
  return names;
}

// Sorts what the tests opened into libraries to pack, their data, and files of the host.
class OpenedFileSorter {
 public:
  OpenedFileSorter(const FileSet& files, const Options& options) : options_(options) {
    for (const Item* item : files.all()) {
      if (item->source.path.empty()) continue;
      packed_.emplace(item->source.path, &item->entry);
      if (item->entry.kind == EntryKind::library && is_within(item->entry.path, layout::system)) {
        library_folders_.insert(parent_of(item->source.path));
      }
    }
  }

  // Records the `paths` that `program` opened. A program that is not packed is ignored.
  void add(const std::string& program, const std::set<std::string>& paths) {
    const auto packed = packed_.find(program);
    if (packed == packed_.end()) return;
    std::map<std::string, const ElfFile*> libraries;
    for (const auto& path : paths) {
      if (matches_any({"/dev/*", "/proc/*", "/sys/*"}, path)) continue;
      if (is_within(path, layout::time_zones)) traced_.reader_of_time_zones = packed->second->path;
      if (!is_file(path)) {
        if (!packed_.contains(real_path(path))) listed_.emplace(path, packed->second->path);
        continue;
      }
      const ElfFile* elf = examine_file(real_path(path), false, elf_files_).elf;
      if (elf != nullptr && elf->type == ElfFile::Type::library) {
        libraries.emplace(path, elf);
      } else if (!packed_.contains(real_path(path)) && !belongs_to_the_host(path)) {
        data_.emplace(path, packed->second->path);
      }
    }
    add_libraries(packed->second->path, libraries);
  }

  TracedOpens finish(const Logger& warn) && {
    // A fixture's clean-up may have removed what an earlier test read.
    for (auto* paths : {&data_, &listed_})
      std::erase_if(*paths, [](const auto& each) { return !status_of(each.first); });
    for (auto& [program, paths] : traced_.libraries)
      std::erase_if(paths, [](const auto& path) { return !is_file(path); });
    add_listed_folders();
    Strings elsewhere;
    for (const auto& [path, program] : data_) {
      if (is_found_from_a_library(real_path(path))) {
        traced_.files.emplace(path, program);
      } else if (!contains(path, "/.")) {
        elsewhere.push_back(path);
        traced_.elsewhere.insert(path);
      }
    }
    if (!elsewhere.empty()) {
      warn(
          sformat("the tests read files that are not packed, and that the target may lack: {}; "
                  "add those that they need with --data",
                  some_of(elsewhere)));
    }
    return std::move(traced_);
  }

 private:
  // A folder of plugins or data comes with all its files, so that it is listed as in place.
  void add_listed_folders() {
    for (const auto& [folder, program] : listed_) {
      if (is_shared_folder(folder) || belongs_to_the_host(folder + "/") ||
          !is_found_from_a_library(real_path(folder)))
        continue;
      traced_.folders.emplace(folder, program);
      for (const auto& path : paths_matching(folder, "*")) {
        if (is_file(path) && !is_driver_library(name_of(path))) data_.emplace(path, program);
      }
    }
  }

  // A library that another library needs is packed or left out with that library.
  void add_libraries(const std::string& program, const std::map<std::string, const ElfFile*>& all) {
    std::set<std::string> needed;
    for (const auto& [path, elf] : all) {
      for (const auto& name : elf->needed) needed.insert(name_of(name));
    }
    for (const auto& [path, elf] : all) {
      if (needed.contains(name_of(path))) traced_.dependencies.emplace(name_of(path), path);
      const auto packed = packed_.find(elf->path);
      if (needed.contains(name_of(path)) || belongs_to_the_host(path) || is_glibc_library(path) ||
          is_driver_library(name_of(path)) || contains(opencl_drivers_, library_stem(path)) ||
          (packed != packed_.end() && layout::is_per_run(packed->second->path))) {
        continue;
      }
      traced_.libraries[program].insert(path);
      library_folders_.insert(parent_of(elf->path));
    }
  }

  // Only what lies near a library is taken to be its own. Anything else may be private.
  [[nodiscard]] bool is_found_from_a_library(const std::string& path) const {
    if (matches_any(options_.excludes, name_of(path)) || matches_any(options_.excludes, path) ||
        (is_file(path) && is_credential(path, false)))
      return false;
    return std::ranges::any_of(library_folders_, [&](const auto& folder) {
      const bool of_system = contains(system_library_folders(), folder);
      const bool is_near = is_within(path, folder) ||
                           (!of_system && is_within(path, join_path(parent_of(folder), "share")));
      return is_near && !contains("/" + replace_all(relative_path(path, folder), "../", ""), "/.");
    });
  }

  const Options& options_;
  const Strings opencl_drivers_ = opencl_stems();
  std::unordered_map<std::string, const Entry*> packed_;  // By source.
  std::set<std::string> library_folders_;
  std::map<std::string, std::string> data_;    // Each file, and the program that read it.
  std::map<std::string, std::string> listed_;  // The same for folders.
  ElfFiles elf_files_;
  TracedOpens traced_;
};

}  // namespace

Trace trace_opens(const Command& command, unsigned seconds, Streams streams) {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { out_of_time = 1; };
  sigaction(SIGALRM, &action, nullptr);
  out_of_time = 0;
  const pid_t first = start_traced(command, streams);
  alarm(seconds);
  Trace trace = Tracer(first).follow(seconds);
  alarm(0);
  return trace;
}

TracedOpens trace_suites(const Options& options, const Sources& sources, const Libraries& libraries,
                         const Suites& suites, const Diagnostics& diagnostics) {
  const ScratchFolder output;
  const TestSite site = site_in_place(options, sources, output.path());
  OpenedFileSorter sorter(libraries.files, options);
  std::set<std::string> started;
  for (const TestSpec& test : suites.tests) {
    const Suite& suite = test.suite;
    // The files that the target's Python opens are not for packing.
    if (suite.setup.disabled || suite.uses_host_python()) continue;
    Command command;
    try {
      command = test_command(suite, site);
    } catch (const Error& error) {
      diagnostics.warn(sformat("--trace cannot start {}, so what it opens is not packed: {}",
                               suite.id, error.what()));
      continue;
    }
    // LeakSanitizer stops threads by ptrace, and aborts if it cannot.
    command.environment.set("LSAN_OPTIONS", "detect_leaks=0");
    const Trace trace = trace_opens(command, seconds_for_a_suite);
    if (!trace.ending.exited_with(0) && !suite.setup.judging.will_fail) {
      diagnostics.warn(sformat("under --trace, {} {}, so it may not have opened all that it needs",
                               suite.id, trace.ending.describe()));
    }
    for (const auto& [opener, paths] : trace.opened) sorter.add(opener, paths);
    started.insert(trace.started.begin(), trace.started.end());
  }
  TracedOpens traced = std::move(sorter).finish(diagnostics.warn);
  traced.started = std::move(started);
  return traced;
}

}  // namespace kpack
