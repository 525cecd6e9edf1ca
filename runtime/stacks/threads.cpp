#include "stacks/threads.hpp"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>

#include "base/files.hpp"
#include "base/format.hpp"

namespace kpack::stacks {
namespace {

// Fails unless the thread is stopped.
std::optional<ThreadRegisters> read_registers(pid_t thread) {
  user_regs_struct all{};
  iovec place{&all, sizeof all};
  if (ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &place) != 0) return std::nullopt;
  return registers_of(thread, all);
}

template <typename Condition>
void wait_a_second_for(const Condition& holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  while (!holds() && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::microseconds(200));
}

std::string why_not_traced(pid_t thread, int error) {
  if (const pid_t tracer = status_id(thread, "TracerPid"))
    return sformat("{} already traces the thread", status_field(tracer, "Name"));
  if (error == ESRCH) return "the thread has ended";
  return sformat("this host does not allow ptrace ({})", std::strerror(error));
}

std::string why_not_stopped(pid_t thread) {
  const std::string place = try_read_file(sformat("/proc/{}/wchan", thread)).value_or("");
  return sformat("the thread would not stop, and is in state {}{}", status_field(thread, "State"),
                 place.size() > 1 ? " in the kernel's " + place : "");
}

// For a thread that sleeps, the file "syscall" ends with the stack pointer and the pc.
void read_registers_of_sleeper(Thread& thread) {
  const Strings fields = words(try_read_file(sformat("/proc/{}/syscall", thread.id)).value_or(""));
  if (fields.size() < 3) return;
  const auto from_end = [&](std::size_t place) {
    return std::strtoull(fields[fields.size() - place].c_str(), nullptr, 16);
  };
  ThreadRegisters registers{thread.id, from_end(1)};
  registers.values[ThreadRegisters::stack_pointer] = from_end(2);
  thread.registers = registers;
  thread.has_only_pc_and_sp = true;
}

}  // namespace

std::string status_field(pid_t id, std::string_view field) {
  const std::string status = try_read_file(sformat("/proc/{}/status", id)).value_or("");
  const std::string label = sformat("{}:", field);
  for (const std::string& line : split(status, "\n")) {
    if (line.starts_with(label)) return std::string(trim(line.substr(label.size())));
  }
  return {};
}

pid_t status_id(pid_t id, std::string_view field) {
  return static_cast<pid_t>(whole_number(status_field(id, field)).value_or(0));
}

std::vector<Thread> threads_of(pid_t process) {
  std::vector<Thread> threads;
  for (const std::string& entry : try_list_folder(sformat("/proc/{}/task", process))) {
    const auto id = static_cast<pid_t>(whole_number(entry).value_or(0));
    const std::string state = status_field(id, "State");
    if (!state.empty() && !state.starts_with('Z'))
      threads.push_back({id, status_field(id, "Name")});
  }
  std::ranges::sort(threads, {}, &Thread::id);
  return threads;
}

HeldThreads::HeldThreads(const std::vector<Thread*>& threads) {
  if (threads.empty()) return;
  const std::future<void> stopped = stopped_.get_future();
  tracer_ = std::thread([this, threads] { trace(threads); });
  stopped.wait();
}

HeldThreads::~HeldThreads() {
  released_.set_value();
  if (!tracer_.joinable()) return;
  tracer_.join();
  // join() returns just before Linux lets go. Until then, wait() would report the stopped threads.
  wait_a_second_for([this] { return syscall(SYS_tgkill, getpid(), tracer_id_, 0) != 0; });
}

// The tracer never calls wait(), so each thread keeps any signal that it was about to receive.
void HeldThreads::trace(const std::vector<Thread*>& threads) {
  tracer_id_ = gettid();
  const std::future<void> released = released_.get_future();
  std::vector<Thread*> running;
  for (Thread* thread : threads) {
    if (ptrace(PTRACE_SEIZE, thread->id, 0, 0) == 0 &&
        ptrace(PTRACE_INTERRUPT, thread->id, 0, 0) == 0) {
      running.push_back(thread);
    } else {
      thread->obstacle = why_not_traced(thread->id, errno);
    }
  }
  pid_t one_held = 0;
  wait_a_second_for([&] {
    std::erase_if(running, [&](Thread* thread) {
      thread->registers = read_registers(thread->id);
      if (thread->registers) one_held = thread->id;
      return thread->registers.has_value();
    });
    return running.empty();
  });
  for (Thread* thread : running) thread->obstacle = why_not_stopped(thread->id);
  for (Thread* thread : threads) {
    if (!thread->registers) read_registers_of_sleeper(*thread);
  }
  stopped_.set_value();
  released.wait();
  if (awaits_kill_) wait_a_second_for([&] { return !read_registers(one_held); });
}

}  // namespace kpack::stacks
