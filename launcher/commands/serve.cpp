#include <poll.h>
#include <unistd.h>

#include <array>

#include "base/exit_codes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/wire.hpp"
#include "bundle/unpack.hpp"
#include "commands/commands.hpp"
#include "run/executor.hpp"

namespace kpack {
namespace {

using Clock = Executor::Clock;
using wire::Kind;

// Returns the path by which to start the bundle. The usual name is preferred, because the history
// of runs is kept by the bundle's path.
std::string link_to_usual_name(const std::string& path) {
  std::string own = real_path("/proc/self/exe");
  const std::string next = own + ".next";
  if (link(own.c_str(), next.c_str()) != 0) return own;
  const bool is_named = rename(next.c_str(), path.c_str()) == 0;
  unlink(next.c_str());  // A rename onto the same file leaves both names.
  return is_named ? path : own;
}

class RemoteRun {
 public:
  RemoteRun(const std::string& path, std::string task)
      : task_(std::move(task)), folder_(parent_of(path)) {}

  int run(const std::string& program) {
    while (!started_ && !stopped_) listen(100);
    if (stopped_) return exit_code::signal_base + SIGTERM;
    Strings arguments{program, "-v", "--kpack-json", "report.json", "--kpack-output-dir", "output"};
    arguments.insert(arguments.end(), arguments_.begin(), arguments_.end());
    std::optional<Ending> ending;
    Environment environment = Environment::inherited();
    environment.set(wire::private_output_variable, "1");
    executor_.start(0, {arguments, environment, folder_.path()},
                    {[&](std::string_view bytes) { send(wire::encode(Kind::console, bytes)); },
                     [&](const Executor::Exit& exit) { ending = exit.ending; }});
    for (auto next_beat = Clock::now(); !ending;) {
      if (Clock::now() >= next_beat) {
        send(wire::encode(Kind::beat));
        next_beat = Clock::now() + wire::between_beats;
      }
      executor_.wait(Clock::now() + std::chrono::milliseconds(100));
      listen(0);
      if (stopped_) executor_.end(0, time_to_report);
    }
    if (ending->kind == Ending::Kind::exited) return ending->number;
    send(wire::encode(Kind::console, sformat("error: the bundle {}\n", ending->describe())));
    return exit_code::cannot_run;
  }

  void finish(int code) {
    send_files("report.json");
    send_files("output");
    send(wire::encode(Kind::exit, std::to_string(code)));
  }

 private:
  static constexpr std::chrono::seconds time_to_report{15};

  void listen(int milliseconds) {
    pollfd input{STDIN_FILENO, POLLIN, 0};
    if (!disconnected_ && poll(&input, 1, milliseconds) > 0) {
      std::array<char, PIPE_BUF> buffer{};
      const ssize_t got = read(STDIN_FILENO, buffer.data(), buffer.size());
      disconnected_ = got <= 0;
      last_heard_ = Clock::now();
      lines_.read({buffer.data(), disconnected_ ? 0 : static_cast<std::size_t>(got)},
                  [&](std::string_view line) {
                    if (const auto message = wire::decode(line)) take(*message);
                  });
    }
    disconnected_ |= Clock::now() - last_heard_ > wire::longest_silence;
    stopped_ |= disconnected_ || executor_.stop_signal() != 0;
  }

  // The flags that `kpack run` adds are the bundle's, whatever options the tests have. They
  // arrive in the plain spelling, since `kpack run` also starts bundles that know no other.
  [[nodiscard]] std::string as_argument(const std::string& word) const {
    if (word.starts_with(wire::shard_of_task))
      return "--kpack" + replace_all(word, "TASK", task_).substr(1);
    return arguments_.empty() && word.starts_with("--host-name=") ? "--kpack" + word.substr(1)
                                                                  : word;
  }

  void take(const wire::Message& message) {
    if (message.kind == Kind::argument) {
      arguments_.push_back(as_argument(message.bytes));
    } else if (message.kind == Kind::file) {
      received_ =
          Fd::open(join_path(folder_.path(), name_of(message.bytes)), O_WRONLY | O_CREAT | O_EXCL);
    } else if (message.kind == Kind::data) {
      received_.write(message.bytes);
    }
    may_send_holes_ |= message.kind == Kind::hole;
    started_ |= message.kind == Kind::start;
    stopped_ |= message.kind == Kind::stop;
  }

  // Keeps listening while it waits to write, since a dead connection may never take another byte.
  void send(std::string_view bytes) {
    while (!bytes.empty() && !disconnected_) {
      pollfd room{STDOUT_FILENO, POLLOUT, 0};
      if (poll(&room, 1, 100) > 0) {
        const ssize_t put =
            write(STDOUT_FILENO, bytes.data(), std::min<std::size_t>(bytes.size(), PIPE_BUF));
        disconnected_ = put < 0 && errno != EAGAIN && errno != EINTR;
        bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(put, 0)));
      } else {
        listen(0);
      }
    }
  }

  // Sends a file, or a folder with all that is in it. Links and devices are not sent.
  void send_files(const std::string& name) {
    const std::string path = join_path(folder_.path(), name);
    const auto status = link_status_of(path);
    if (!status || disconnected_) return;
    try {
      if (S_ISREG(status->st_mode)) {
        wire::send_file(path, name, may_send_holes_, [&](std::string_view bytes) {
          send(bytes);
          if (disconnected_) throw Error("the connection was lost");  // A core file may be long.
        });
      }
      for (const auto& child : S_ISDIR(status->st_mode) ? list_folder(path) : Strings{})
        send_files(join_path(name, child));
    } catch (const Error& error) {
      send(wire::encode(Kind::console, sformat("warning: {}\n", error.what())));
    }
  }

  Executor executor_;
  std::string task_;
  ScratchFolder folder_;
  wire::Lines lines_;
  Strings arguments_;
  Fd received_;
  Clock::time_point last_heard_ = Clock::now();
  bool may_send_holes_ = false;
  bool started_ = false;
  bool stopped_ = false;
  bool disconnected_ = false;
};

}  // namespace

void serve(const Bundle& bundle, const std::string& path, const std::string& task) {
  const std::string named = absolute_path(path);
  RemoteRun remote_run(named, task);
  const int code = remote_run.run(link_to_usual_name(named));
  try {
    if (code == exit_code::cannot_run) verify(bundle);
  } catch (const Error&) {
    unlink(named.c_str());  // The bundle is damaged, so the next run must send it again.
  }
  remote_run.finish(code);
}

}  // namespace kpack
