#include "stacks/stack_taker.hpp"

#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <system_error>

#include "base/files.hpp"
#include "base/format.hpp"
#include "stacks/stack_text.hpp"

namespace kpack::stacks {
namespace {

constexpr std::size_t most_bytes = std::size_t{64} * 1024;
constexpr std::size_t most_hung_processes = 16;
constexpr std::size_t most_earlier_crashes = 4;
constexpr std::chrono::seconds time_for_frames(5);
constexpr std::chrono::seconds time_for_text(20);

Report report_in(const siginfo_t& message) {
  const pid_t thread = thread_of_cause(message.si_pid);
  const pid_t sender = message.si_errno != 0 ? message.si_errno : status_id(thread, "Tgid");
  return {sender, thread, signal_of_cause(message.si_pid),
          reinterpret_cast<std::uintptr_t>(message.si_ptr)};
}

std::optional<siginfo_t> await_report(std::time_t seconds) {
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, report_signal);
  siginfo_t message{};
  const timespec time{.tv_sec = seconds};
  return sigtimedwait(&wanted, &message, &time) > 0 ? std::optional(message) : std::nullopt;
}

// The sender is the thread that crashed, or else a watcher, which has one thread.
void release_sender(const Report& report) {
  if (syscall(SYS_tgkill, report.sender, report.thread, report_signal) != 0 &&
      status_field(report.sender, "Name") == watcher_name)
    kill(report.sender, report_signal);
}

// GoogleTest runs a death test in a copy of the test program, whose stderr goes to a file of this
// name.
bool is_death_test(pid_t process) {
  const auto link = [](pid_t id, const char* name) {
    return read_link(sformat("/proc/{}/{}", id, name)).value_or("");
  };
  return contains(link(process, "fd/2"), "captured_stream") &&
         link(process, "exe") == link(status_id(process, "PPid"), "exe");
}

bool belongs_to_kpack(pid_t process) {
  const std::string name = status_field(process, "Name");
  return name == subreaper_name || name == watcher_name || name == unwinder_name;
}

std::string name_of_signal(int signal) {
  const char* name = sigabbrev_np(signal);
  return sformat("SIG{}", name != nullptr ? name : "?");
}

// Without room for another thread, the threads that were to be held have no stacks.
void try_to_hold(const std::vector<Thread*>& threads, std::optional<HeldThreads>& held) {
  try {
    held.emplace(threads);
  } catch (const std::system_error& error) {
    for (Thread* thread : threads)
      thread->obstacle = sformat("kpack could not start a thread ({})", error.what());
  }
}

}  // namespace

void StackTaker::take_crash(const siginfo_t& message) {
  const Report report = report_in(message);
  if (message.si_code != SI_QUEUE) return;
  const pid_t process = is_finished_ ? 0 : status_id(report.thread, "Tgid");
  if (report.signal != 0 && (process == test_ || report.sender == test_))
    fatal_signal_ = report.signal;
  if (process == 0 || report.signal == 0 || is_death_test(process)) return release_sender(report);
  take_reported(process, report, process == test_ ? causes_ : earlier_);
  if (process == test_) return;
  earlier_.splice(earlier_.begin(), earlier_, std::prev(earlier_.end()));
  if (earlier_.size() > most_earlier_crashes) earlier_.pop_back();
}

// The other threads of a crashed process stay stopped until it dies. Otherwise they could act on a
// system call that ptrace has interrupted.
void StackTaker::take_reported(pid_t process, const Report& report,
                               std::list<Snapshot>& snapshots) const {
  Subject subject = subject_for(process, report);
  std::vector<Thread*> others;
  for (Thread& thread : subject.threads) {
    if (thread.id != report.thread) others.push_back(&thread);
  }
  std::optional<HeldThreads> held;
  try_to_hold(others, held);
  snapshots.emplace_back(subject).await_frames(patience(time_for_frames));
  release_sender(report);
  if (held && report.signal != 0) held->hold_until_killed();
}

void StackTaker::take_hang(std::vector<pid_t> processes, const std::function<void()>& then) {
  std::erase_if(processes, [](pid_t id) { return belongs_to_kpack(id) || threads_of(id).empty(); });
  if (processes.empty()) notes_ = "There is no stack, because /proc shows none of the processes.\n";
  if (processes.size() > most_hung_processes) {
    notes_ = sformat("The test has {} processes, and only the first {} are shown.\n",
                     processes.size(), most_hung_processes);
    processes.resize(most_hung_processes);
  }
  std::list<Subject> subjects;
  std::vector<Thread*> threads;
  for (const pid_t process : processes) {
    if (take_through_watcher(process)) continue;
    for (Thread& thread : subjects.emplace_back(subject_for(process, {})).threads)
      threads.push_back(&thread);
  }
  std::optional<HeldThreads> held;
  try_to_hold(threads, held);
  for (const Subject& subject : subjects) causes_.emplace_back(subject);
  const Patience for_all = patience(time_for_frames);
  for (Snapshot& snapshot : causes_) snapshot.await_frames(for_all);
  then();
}

// A process can have only one tracer, so a watcher must read the registers of its own processes.
// Returns false if `process` has no watcher, or if the watcher does not answer.
bool StackTaker::take_through_watcher(pid_t process) {
  if (status_field(status_id(process, "TracerPid"), "Name") != watcher_name ||
      sigqueue(process, SIGSTOP, {.sival_int = request_to_watcher}) != 0)
    return false;
  while (const auto message = await_report(2)) {
    const Report report = report_in(*message);
    if (report.signal == 0 && status_id(report.thread, "Tgid") == process) {
      take_reported(process, report, causes_);
      return true;
    }
    take_crash(*message);
    if (is_cancelled_()) break;
  }
  return false;
}

int StackTaker::correct_status(int status) {
  while (const auto message = await_report(0)) {
    const Report report = report_in(*message);
    if (report.sender == test_) fatal_signal_ = report.signal;
    release_sender(report);
  }
  if (causes_.empty() && WIFSIGNALED(status) && is_crash_signal(WTERMSIG(status))) {
    notes_ = sformat(
        "There is no stack, because {} did not reach kpack's handler. The thread may have blocked "
        "the signal, or the program may have reset the handler.\n",
        name_of_signal(WTERMSIG(status)));
  }
  return fatal_signal_ != 0 && WIFEXITED(status) ? W_EXITCODE(0, fatal_signal_) : status;
}

bool StackTaker::can_explain(int status) const {
  return status != 0 && !is_finished_ && !(causes_.empty() && earlier_.empty() && notes_.empty());
}

std::string StackTaker::describe() {
  causes_.splice(causes_.end(), earlier_);
  for (const Snapshot& snapshot : causes_) snapshot.request_text();
  const Patience for_all = patience(time_for_text);
  std::string text = notes_;
  // Each process leaves room for those that follow.
  constexpr std::size_t least_for_each = 2048;
  std::size_t following = causes_.size();
  for (Snapshot& snapshot : causes_) {
    if (!text.empty()) text += '\n';
    const std::size_t room = most_bytes - text.size() - --following * least_for_each;
    text += shortened(snapshot.await_text(for_all), room);
  }
  return text;
}

void StackTaker::finish() {
  is_finished_ = true;
  causes_.clear();
  earlier_.clear();
}

Patience StackTaker::patience(std::chrono::seconds time) const {
  return {std::chrono::steady_clock::now() + time, is_cancelled_};
}

Subject StackTaker::subject_for(pid_t process, const Report& report) const {
  const std::string event =
      report.signal != 0 ? "was killed by " + name_of_signal(report.signal) : "ran out of time";
  return {process,
          printable(sformat("Process {} ({}){} {}.\n", process, status_field(process, "Name"),
                            process == test_ ? "" : ", which the test started,", event)),
          threads_of(process), report};
}

}  // namespace kpack::stacks
