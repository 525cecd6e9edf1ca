#include "stacks/snapshot.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "base/error.hpp"
#include "base/format.hpp"
#include "stacks/stack_text.hpp"

namespace kpack::stacks {
namespace {

// The child sends an empty message when it has the frames, and then the two texts.
constexpr std::size_t all_messages = 3;
constexpr std::size_t most_reported_threads = 32768;

std::string no_stack_because(std::string_view cause) {
  return sformat("There is no stack, because {}.\n", cause);
}

Fd open_memory(pid_t id) {
  const int file = open(sformat("/proc/{}/mem", id).c_str(), O_RDONLY | O_CLOEXEC);
  if (file >= 0) return {file, "the process's memory"};
  if (errno != EACCES && errno != EPERM) throw Error("the process had already ended");
  throw Error("this host or the process itself does not allow ptrace");
}

template <typename T>
void read_into(std::span<T> values, const Fd& memory, std::uintptr_t address) {
  memory.read_at(address, {reinterpret_cast<char*>(values.data()), values.size_bytes()});
}

// Gives `threads` the registers that came with `report`, and puts the thread that crashed first.
void apply_report(const Report& report, const Fd& memory, std::vector<ThreadStack>& threads) {
  CrashReport details{};
  read_into(std::span(&details, 1), memory, report.address);
  std::vector<ThreadRegisters> reported(std::min(details.thread_count, most_reported_threads));
  read_into(std::span(reported.data(), reported.size()), memory, details.threads);
  for (ThreadStack& each : threads) {
    const auto found = std::ranges::find(reported, each.thread.id, &ThreadRegisters::thread);
    if (found != reported.end()) each.thread = {each.thread.id, each.thread.name, *found};
    if (report.signal == 0 || each.thread.id != report.thread) continue;
    each.role = "which crashed";
    if (details.has_fault_address) each.role += sformat(" on address {:#x}", details.fault_address);
  }
  const auto crashed =
      std::ranges::find_if(threads, [](const auto& each) { return !each.role.empty(); });
  if (crashed != threads.end()) std::rotate(threads.begin(), crashed, crashed + 1);
}

void send_message(const Fd& socket, const std::string& text) {
  socket.write(printable(text) + '\0');
}

void examine(const Subject& subject, const Fd& memory, const Fd& sender_memory, const Fd& socket) {
  std::vector<ThreadStack> threads;
  threads.reserve(subject.threads.size());
  for (const Thread& thread : subject.threads) threads.push_back({thread});
  if (sender_memory) apply_report(subject.report, sender_memory, threads);
  Unwinder unwinder(threads.front().thread.id, memory);
  for (ThreadStack& each : threads) each.stack = unwinder.unwind(each.thread);
  send_message(socket, "");

  if (char request = 0; read(socket.get(), &request, 1) != 1) return;
  for (const auto source : {Symbols::Source::symbol_tables, Symbols::Source::debug_information}) {
    Symbols symbols(unwinder.modules(), source);
    send_message(socket, describe_threads(threads, symbols));
  }
}

// The child keeps the subreaper's blocked signals, so it outlives a SIGTERM for the whole test.
[[noreturn]] void run_child(const Subject& subject, const Fd& memory, const Fd& sender_memory,
                            const Fd& socket) noexcept {
  prctl(PR_SET_NAME, unwinder_name);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_DUMPABLE, 0);  // A fault in libdw must leave no core file.
  try {
    examine(subject, memory, sender_memory, socket);
  } catch (const std::exception& error) {
    const std::string text = no_stack_because(sformat("unwinding failed: {}", error.what()));
    const std::string messages = '\0' + text + '\0' + text + '\0';
    send(socket.get(), messages.data(), messages.size(), 0);
  }
  _exit(0);
}

}  // namespace

// The memory is opened here, because Yama allows that only to an ancestor of the process.
Snapshot::Snapshot(const Subject& subject) : heading_(subject.heading) {
  try {
    const Report& report = subject.report;
    const Fd memory = open_memory(subject.threads.empty() ? 0 : subject.threads.front().id);
    Fd sender_memory;
    if (report.sender != 0)
      sender_memory = open_memory(report.sender == subject.id ? report.thread : report.sender);
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw os_error("make", "a socket");
    Fd own_end(ends[0], "a socket");
    const Fd other_end(ends[1], "a socket");
    const pid_t child = fork();
    if (child < 0) throw os_error("start", unwinder_name);
    if (child == 0) run_child(subject, memory, sender_memory, other_end);
    socket_ = std::move(own_end);
  } catch (const Error& error) {
    obstacle_ = error.what();
  }
}

// Closing would not end the child's wait, since later children have copies of the socket. The
// subreaper reaps the child, and kills a child that hangs along with the test's own processes.
Snapshot::~Snapshot() {
  if (socket_) shutdown(socket_.get(), SHUT_RDWR);
}

void Snapshot::await_frames(const Patience& patience) {
  await_messages(1, patience);
  if (!socket_ || !received_.empty()) return;
  obstacle_ = "the unwinder failed or ran out of time";
  shutdown(socket_.get(), SHUT_RDWR);
}

void Snapshot::request_text() const {
  if (socket_) send(socket_.get(), "?", 1, MSG_NOSIGNAL);
}

std::string Snapshot::await_text(const Patience& patience) {
  if (!obstacle_.empty()) return heading_ + no_stack_because(obstacle_);
  await_messages(all_messages, patience);
  const Strings parts = split(received_, std::string_view("\0", 1));
  const std::size_t complete = parts.size() - 1;
  if (complete >= all_messages) return heading_ + parts[all_messages - 1];
  if (complete < all_messages - 1)
    return heading_ + no_stack_because("reading the symbols failed or ran out of time");
  return heading_ +
         "There are no lines, because reading the debug information failed or ran out of time.\n" +
         parts[all_messages - 2];
}

// What has already arrived is read even after the deadline.
void Snapshot::await_messages(std::size_t count, const Patience& patience) {
  constexpr int poll_interval_ms = 50;
  std::array<char, 16384> buffer{};
  while (socket_ && static_cast<std::size_t>(std::ranges::count(received_, '\0')) < count) {
    const bool is_late =
        std::chrono::steady_clock::now() > patience.deadline || patience.is_cancelled();
    pollfd watched{socket_.get(), POLLIN, 0};
    if (poll(&watched, 1, is_late ? 0 : poll_interval_ms) <= 0) {
      if (is_late) return;
      continue;
    }
    const ssize_t got = read(socket_.get(), buffer.data(), buffer.size());
    if (got <= 0) return;
    received_.append(buffer.data(), static_cast<std::size_t>(got));
  }
}

}  // namespace kpack::stacks
