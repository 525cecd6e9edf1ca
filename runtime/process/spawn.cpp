// Processes do not start by posix_spawn, because that cannot request a signal on the parent's
// death, and tries clone3 first.
#include "process/spawn.hpp"

#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "stacks/crash_report.hpp"

namespace kpack {
namespace {

using subreaper::Note;

bool has_lost_track = false;  // Of a process that a test has started.

struct Pipe {
  Fd read_end;  // Reading never blocks.
  Fd write_end;
};

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw os_error("make", "a pipe");
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  return {Fd(ends[0], "a pipe"), Fd(ends[1], "a pipe")};
}

class SignalsBlocked {
 public:
  explicit SignalsBlocked(const sigset_t& signals) { sigprocmask(SIG_BLOCK, &signals, &earlier_); }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { sigprocmask(SIG_SETMASK, &earlier_, nullptr); }

 private:
  sigset_t earlier_{};
};

std::vector<char*> pointers_to(const Strings& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const auto& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

[[noreturn]] void exit_not_started(int status_pipe) {
  subreaper::send(status_pipe, {Note::Kind::not_started, errno});
  _exit(exit_code::test_not_loaded);
}

[[noreturn]] void exec_command(const Command& command, pid_t parent, int status_pipe) noexcept {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  const bool joined =
      std::ranges::all_of(command.namespaces, [](int file) { return setns(file, 0) == 0; });
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // Set after setns(), since joining a user namespace clears it.
  if (joined && getppid() == parent && chdir(command.folder.c_str()) == 0) {
    Strings words = command.starter;
    const std::string& program =
        command.program.empty() ? command.arguments.front() : command.program;
    if (!words.empty()) words.push_back(program);
    words.insert(words.end(), command.arguments.begin(), command.arguments.end());
    execve((command.starter.empty() ? program : words.front()).c_str(), pointers_to(words).data(),
           pointers_to(command.environment.entries()).data());
  }
  exit_not_started(status_pipe);
}

// Starts `command` in a session of its own, since a test that signals its whole group must not
// reach the subreaper. Until its exec the child borrows this process's memory, which saves copying
// the page tables. A process that shares its memory cannot join a user namespace, though.
pid_t start_in_new_session(const Command& command, int status_pipe) {
  const pid_t self = getpid();
  auto start = [&] {
    setsid();
    exec_command(command, self, status_pipe);
  };
  const auto call = [](void* function) -> int {
    (*static_cast<decltype(start)*>(function))();
    return 0;
  };
  alignas(16) static std::array<char, std::size_t{64} * 1024> stack;
  const int flags = SIGCHLD | (command.namespaces.empty() ? CLONE_VM | CLONE_VFORK : 0);
  return clone(call, stack.data() + stack.size(), flags, &start);
}

[[noreturn]] void become_subreaper(const Command& command, pid_t parent, int output,
                                   int status_pipe) {
  setsid();  // A signal that kills the parent's process group must leave the subreaper to clean up.
  prctl(PR_SET_NAME, stacks::subreaper_name);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, subreaper::kill_order);
  const int input = command.input >= 0 ? command.input : open("/dev/null", O_RDONLY | O_CLOEXEC);
  if (getppid() != parent || dup2(input, STDIN_FILENO) < 0 || dup2(output, STDOUT_FILENO) < 0 ||
      dup2(command.errors >= 0 ? command.errors : output, STDERR_FILENO) < 0) {
    exit_not_started(status_pipe);
  }
  const pid_t test = start_in_new_session(command, status_pipe);
  if (test < 0) exit_not_started(status_pipe);
  subreaper::supervise(test, status_pipe, command.takes_stacks,
                       command.late_output != LateOutput::lost);
}

// Adds what `child` has done since the last call to `captured`. Returns true once that is all.
bool capture_more(Child& child, std::size_t most_output, Captured& captured) {
  const bool had_ended = child.ending().has_value();
  const std::string_view bytes = child.read_output();
  const bool full = captured.output.size() > most_output;
  if (!full) captured.output += bytes;
  if (!had_ended) child.read_status();
  if (child.ending()) captured.ending = *child.ending();
  return had_ended && (bytes.empty() || full);
}

}  // namespace

Ending Ending::from_wait_status(int status) {
  if (WIFSIGNALED(status)) return {Kind::signalled, WTERMSIG(status)};
  return {Kind::exited, WEXITSTATUS(status)};
}

std::string Ending::describe() const {
  switch (kind) {
    case Kind::exited:
      return sformat("exited with code {}", number);
    case Kind::signalled:
      return sformat("was killed by {} ({})", signal_name(number), strsignal(number));
    case Kind::not_started:
      return sformat("did not start ({})", reason);
    case Kind::timed_out:
      return sformat("ran past {}", reason);
    case Kind::stopped:
      break;
  }
  return sformat("was stopped by {}", reason);
}

std::string signal_name(int signal) {
  const char* name = sigabbrev_np(signal);
  return name != nullptr ? sformat("SIG{}", name) : sformat("signal {}", signal);
}

Child::Child(const Command& command)
    : program_(command.arguments.front()), is_test_(!command.starter.empty()) {
  Pipe output = make_pipe();
  Pipe status_pipe = make_pipe();
  sigset_t all;
  sigfillset(&all);
  const SignalsBlocked blocked(all);
  const pid_t self = getpid();
  subreaper_ = fork();
  if (subreaper_ < 0) throw os_error("start", program_);
  if (subreaper_ == 0)
    become_subreaper(command, self, output.write_end.get(), status_pipe.write_end.get());
  output_ = std::move(output.read_end);
  status_pipe_ = std::move(status_pipe.read_end);
}

Child::~Child() {
  constexpr int milliseconds_to_wait = 20;
  kill();
  if (!is_test_ || is_gone()) return;
  pollfd closed{status_pipe_.get(), 0, 0};
  if (poll(&closed, 1, milliseconds_to_wait) > 0) {
    reap_subreaper();
  } else {
    has_lost_track = true;
  }
}

std::string_view Child::read_output() {
  static std::array<char, std::size_t{64} * 1024> buffer;
  const ssize_t got = output_ ? read(output_.get(), buffer.data(), buffer.size()) : -1;
  if (got == 0) output_ = {};
  return {buffer.data(), got > 0 ? static_cast<std::size_t>(got) : 0};
}

void Child::read_status() {
  std::array<char, 4096> buffer{};
  ssize_t got = 0;
  while ((got = read(status_pipe_.get(), buffer.data(), buffer.size())) > 0)
    unread_notes_.append(buffer.data(), static_cast<std::size_t>(got));
  while (take_note()) continue;
  if (got == 0) reap_subreaper();
}

// Acts on the first of the unread notes. Returns false if no whole note has arrived.
bool Child::take_note() {
  Note note{};
  if (unread_notes_.size() < sizeof note) return false;
  std::memcpy(&note, unread_notes_.data(), sizeof note);
  const auto text_size = static_cast<std::size_t>(note.kind == Note::Kind::stacks ? note.value : 0);
  if (unread_notes_.size() < sizeof note + text_size) return false;
  switch (note.kind) {
    case Note::Kind::not_started:
      ending_ = {Ending::Kind::not_started, 0, os_error("start", program_, note.value).what()};
      break;
    case Note::Kind::ended:
      if (!ending_) ending_ = Ending::from_wait_status(note.value);
      break;
    case Note::Kind::taking_stacks:
      is_taking_stacks_ = true;
      break;
    case Note::Kind::stacks:
      is_taking_stacks_ = false;
      stacks_ = unread_notes_.substr(sizeof note, text_size);
      break;
  }
  unread_notes_.erase(0, sizeof note + text_size);
  return true;
}

// If the subreaper reported no ending, it was killed, and PR_SET_PDEATHSIG then killed the program.
void Child::reap_subreaper() {
  int status = -1;
  waitpid(std::exchange(subreaper_, 0), &status, 0);
  has_lost_track |= is_test_ && status != 0;
  status_pipe_ = {};
  if (!ending_) ending_ = {Ending::Kind::signalled, SIGKILL};
}

void Child::terminate() const {
  if (!is_gone()) ::kill(subreaper_, subreaper::terminate_order);
}

void Child::terminate_overdue() const {
  if (!is_gone()) ::kill(subreaper_, subreaper::overdue_order);
}

void Child::kill() const {
  if (!is_gone()) ::kill(subreaper_, subreaper::kill_order);
}

std::vector<ProcessInfo> Child::abandon() {
  auto survivors = descendants_of(subreaper_);
  ::kill(subreaper_, SIGKILL);
  reap_subreaper();
  return survivors;
}

Ending run_attached(const Command& command) {
  std::signal(SIGCHLD, SIG_DFL);  // With SIGCHLD ignored, the child would leave no exit status.
  sigset_t wanted;
  sigemptyset(&wanted);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2}) {
    sigaddset(&wanted, signal);
  }
  const SignalsBlocked blocked(wanted);
  const Pipe status_pipe = make_pipe();
  const pid_t self = getpid();
  // The command's orphans become our children, so that we can tell whether any outlives it.
  has_lost_track |= prctl(PR_SET_CHILD_SUBREAPER, 1) != 0;
  const pid_t child = fork();
  if (child < 0) throw os_error("start", command.arguments.front());
  if (child == 0) exec_command(command, self, status_pipe.write_end.get());

  int status = 0;
  for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) != child && ended >= 0;) {
    if (ended > 0) continue;
    siginfo_t info{};
    const int signal = sigwaitinfo(&wanted, &info);
    // A signal from the terminal goes to the whole process group, so the child has it already.
    if (signal > 0 && signal != SIGCHLD && info.si_code != SI_KERNEL) kill(child, signal);
  }
  pid_t other = 0;
  while ((other = waitpid(-1, nullptr, WNOHANG)) > 0) continue;
  has_lost_track |= other == 0;
  if (Note note{}; read(status_pipe.read_end.get(), &note, sizeof note) == sizeof note) {
    throw os_error("start", command.arguments.front(), note.value);
  }
  return Ending::from_wait_status(status);
}

bool may_have_left_processes() {
  return has_lost_track;
}

pid_t start_traced(const Command& command, Streams streams) {
  std::signal(SIGCHLD, SIG_DFL);
  const Fd nothing = Fd::open("/dev/null", O_RDWR);
  Pipe status_pipe = make_pipe();
  const pid_t self = getpid();
  const pid_t child = fork();
  if (child < 0) throw os_error("start", command.arguments.front());
  if (child == 0) {
    setsid();
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
      if (streams == Streams::none) dup2(nothing.get(), stream);
    }
    if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) != 0)
      exit_not_started(status_pipe.write_end.get());
    exec_command(command, self, status_pipe.write_end.get());
  }
  status_pipe.write_end = {};
  fcntl(status_pipe.read_end.get(), F_SETFL, 0);
  if (Note note{}; read(status_pipe.read_end.get(), &note, sizeof note) == sizeof note) {
    waitpid(child, nullptr, 0);
    throw Error(
        os_error("trace", shown_path(command.arguments.front()), note.value).what(),
        "--trace needs ptrace, and a test that runs in place; else name its libraries with --lib");
  }
  return child;
}

std::optional<std::string> find_program(const std::string& name, const Environment& environment) {
  const std::string search_path =
      contains(name, "/") ? "" : environment.get("PATH").value_or("/bin:/usr/bin");
  for (const auto& folder : split(search_path, ":")) {
    const std::string path = join_path(folder, name);
    if (is_file(path) && access(path.c_str(), X_OK) == 0) return absolute_path(path);
  }
  return std::nullopt;
}

Captured run_captured(const Command& command, double seconds, std::size_t most_output) {
  return std::move(run_all_captured({command}, seconds, most_output).front());
}

std::vector<Captured> run_all_captured(const std::vector<Command>& commands, double seconds,
                                       std::size_t most_output) {
  constexpr int poll_interval_ms = 50;
  std::signal(SIGCHLD, SIG_DFL);  // With SIGCHLD ignored, a child would leave no exit status.
  const auto began = std::chrono::steady_clock::now();
  const Ending timed_out{Ending::Kind::timed_out, 0, sformat("the timeout of {} s", seconds)};
  std::vector<Captured> results(commands.size(), {timed_out});
  std::map<Captured*, Child> children;
  for (std::size_t i = 0; i < commands.size(); ++i) children.emplace(&results[i], commands[i]);
  while (!children.empty()) {
    std::vector<pollfd> watched;
    bool any_ended = false;
    for (const auto& [captured, child] : children) {
      watched.push_back({child.output(), POLLIN, 0});
      watched.push_back({child.status_pipe(), POLLIN, 0});
      any_ended |= child.ending().has_value();
    }
    poll(watched.data(), watched.size(), any_ended ? 0 : poll_interval_ms);
    for (auto each = children.begin(); each != children.end();) {
      const bool is_done = capture_more(each->second, most_output, *each->first);
      each = is_done ? children.erase(each) : std::next(each);
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - began;
    if (seconds > 0 && elapsed.count() > seconds) break;
  }
  return results;
}

}  // namespace kpack
