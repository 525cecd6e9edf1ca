#include "lab/fleet/connection.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "lab/fleet/stdin_writer.hpp"
#include "report/terminal.hpp"
#include "run/executor.hpp"

namespace kpack {
namespace {

using Clock = Executor::Clock;
using Stage = Remote::Stage;

constexpr std::chrono::seconds silence_limit(120);
constexpr std::size_t most_tasks = 100'000;

// What the connections of a run share.
struct Fleet {
  const FleetOptions& options;
  const Shipment& shipment;
  Strings program;  // ssh or srun, with the user's options.
  std::size_t hosts = 0;
  std::set<std::string> folders_taken;  // The names of the folders in hosts/.
  Executor executor;
};

// ssh keeps the first value that it is given for an option, so the options of --ssh win.
Strings ssh_to(const Fleet& fleet, const std::string& host) {
  Strings command = fleet.program;
  command.insert(command.end(),
                 {"-T", "-o", "ConnectTimeout=30", "-o", "ServerAliveInterval=15", "--", host});
  return command;
}

// One ssh process for one host, or one srun process for all of its tasks. Slurm's tasks share
// srun's standard input, so each step waits until every task is ready for it.
class Connection {
 public:
  // `host` is "" for Slurm. `number` counts from 0.
  Connection(Fleet& fleet, std::string host, std::size_t number)
      : fleet_(fleet), host_(std::move(host)), number_(number), token_(unique_name()) {
    if (!is_slurm()) assign_folder(0);
  }

  void start() {
    Strings command = is_slurm() ? fleet_.program : ssh_to(fleet_, host_);
    if (is_slurm()) {
      command.insert(command.begin() + 1, {"--kill-on-bad-exit=0", "--wait=0"});
      command.insert(command.end(), {"--label", "--input=all", "/bin/sh", "-c",
                                     fleet_.shipment.script(token_, "$SLURM_PROCID")});
    } else {
      command.push_back(
          sformat("sh -c '{}'", fleet_.shipment.script(token_, std::to_string(number_))));
    }
    step_ = Step::connecting;
    // A Slurm job may wait in the queue for any time.
    due_ = is_slurm() ? Clock::time_point::max() : Clock::now() + silence_limit;
    stdin_ = std::make_unique<StdinWriter>();
    const Fd input = std::move(stdin_->read_end());
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw os_error("make", "a pipe");
    errors_ = Fd(ends[0], "a pipe");
    const Fd errors(ends[1], "a pipe");
    fcntl(errors_.get(), F_SETFL, O_NONBLOCK);
    fleet_.executor.start(
        2 * number_,
        {.arguments = command,
         .environment = Environment::inherited(),
         .folder = ".",
         .input = input.get(),
         .errors = errors.get()},
        {[this](std::string_view bytes) {
           last_activity_ = Clock::now();
           read_errors();
           lines_.read(bytes, [this](std::string_view line) { read(line); });
         },
         [this](const Executor::Exit& exit) {
           read_errors();
           end(sformat("{} {}", name_of(fleet_.program[0]), exit.ending.describe()));
         }});
  }

  // Takes the next step, if the remotes are ready for it or a deadline has passed.
  void advance() {
    if (!is_under_way()) return;
    read_errors();
    const bool is_stalled = has_stalled();
    if (is_stalled && !remotes_[0].has_ended())
      remotes_[0].give_up(sformat("it gave no sign of life for {} s", silence_limit.count()));
    const bool is_due = Clock::now() >= due_;
    const bool have_all_failed =
        all_reached(Stage::ended) && std::ranges::none_of(remotes_, [](const auto& entry) {
          return entry.second.exit_code().has_value();
        });
    if (have_all_failed || is_stalled) {
      fleet_.executor.end(2 * number_);
    } else if (step_ == Step::connecting && (all_reached(Stage::greeted) || is_due)) {
      ship();
    } else if (step_ == Step::sending && all_reached(Stage::ready)) {
      send_request();
    } else if (step_ == Step::running && is_due) {
      stdin_->send(wire::encode(wire::Kind::beat));
      due_ = Clock::now() + wire::between_beats;
    }
  }

  // Stops the tests. Their reports still come back.
  void stop() {
    if (has_ended()) return;
    if (std::exchange(stopping_, true)) return advance();
    if (step_ == Step::running) return stdin_->send(wire::encode(wire::Kind::stop));
    for (auto& [task, remote] : remotes_) remote.give_up("the run was stopped first");
    if (step_ == Step::waiting) return end({});
    fleet_.executor.end(2 * number_);
  }

  [[nodiscard]] bool is_under_way() const { return step_ != Step::waiting && step_ != Step::ended; }
  [[nodiscard]] bool has_ended() const { return step_ == Step::ended; }
  std::map<std::size_t, Remote>& remotes() { return remotes_; }
  // A line of status for each remote.
  [[nodiscard]] Strings describe() const {
    Strings lines;
    for (const auto& [task, remote] : remotes_) {
      std::string text = step_ == Step::syncing ? "sending what changed" : "connecting";
      if (remote.has_ended() || step_ == Step::running) {
        text = remote.describe() + (remote.exit_code() ? " (" + sent_ + ")" : "");
      } else if (step_ == Step::sending) {
        text = sformat("sending: {} of {}", human_size(stdin_->file_bytes_sent()),
                       human_size(fleet_.shipment.bundle.file().size()));
      }
      lines.push_back(sformat("{}: {}", remote.name(), text));
    }
    return lines.empty() ? Strings{"waiting for Slurm"} : lines;
  }

 private:
  enum class Step { waiting, connecting, syncing, sending, running, ended };

  [[nodiscard]] bool is_slurm() const { return host_.empty(); }
  [[nodiscard]] std::size_t shard_count() const {
    if (!fleet_.shipment.splits) return 1;
    return is_slurm() ? std::max<std::size_t>(tasks_, 1) : fleet_.hosts;
  }

  [[nodiscard]] bool all_reached(Stage stage) const {
    return !remotes_.empty() && remotes_.size() >= tasks_ &&
           std::ranges::all_of(remotes_, [&](const auto& entry) {
             return entry.second.stage() >= stage || entry.second.has_ended();
           });
  }

  // srun --label starts each line of a task with "N: ". Any other line is srun's own.
  void read(std::string_view line) {
    if (!is_slurm()) return remotes_[0].read(line);
    const auto colon = line.find(": ");
    const auto task =
        colon == std::string_view::npos ? std::nullopt : whole_number(trim(line.substr(0, colon)));
    if (!task || *task >= (tasks_ > 0 ? tasks_ : most_tasks)) {
      if (!trim(line).empty()) print_note(last_srun_line_ = line);
      return;
    }
    Remote& remote = remotes_[*task];
    remote.read(line.substr(colon + 2));
    if (remote.stage() != Stage::greeted || remote.has_folder()) return;
    if (tasks_ == 0) due_ = Clock::now() + silence_limit;
    tasks_ = std::clamp<std::size_t>(remote.tasks, *task + 1, most_tasks);
    assign_folder(*task);
  }

  void read_errors() {
    std::array<char, PIPE_BUF> buffer{};
    for (int reads = 0; reads < 16; ++reads) {
      const ssize_t got = ::read(errors_.get(), buffer.data(), buffer.size());
      if (got <= 0) return;
      error_lines_.read({buffer.data(), static_cast<std::size_t>(got)},
                        [this](std::string_view line) { read(line); });
    }
  }

  // Only ssh can stall: Slurm may suspend a job for any time, and notices a dead node itself.
  bool has_stalled() {
    const std::uint64_t sent = stdin_->file_bytes_sent();
    if (std::exchange(bytes_sent_at_last_check_, sent) != sent || step_ < Step::sending)
      last_activity_ = Clock::now();
    return !is_slurm() && Clock::now() - last_activity_ > silence_limit;
  }

  // Names a remote and gives it a folder. For Slurm this waits until the task has named its node.
  void assign_folder(std::size_t task) {
    Remote& remote = remotes_[task];
    std::string name = is_slurm() ? remote.node : host_;
    if (name.empty()) name = tasks_ == 0 ? "srun" : sformat("task-{}", task);
    std::string folder = safe_name(name);
    while (!fleet_.folders_taken.insert(folder).second) folder += sformat("-{}", task);
    const std::size_t shard = fleet_.shipment.splits ? number_ + task + 1 : 1;
    remote.assign_folder(name, join_path(fleet_.options.output_folder, "hosts/" + folder),
                         {fleet_.shipment.bundle.id(), shard, shard_count()});
  }

  // Checks each greeting, and then sends the bundle, only its changes, or nothing.
  void ship() {
    const std::string machine = replace_all(fleet_.shipment.bundle.manifest().machine, "-", "_");
    bool is_needed = false;
    for (auto& [task, remote] : remotes_) {
      if (remote.stage() == Stage::connecting) {
        remote.give_up(sformat("it gave no answer in {} s", silence_limit.count()));
      } else if (remote.cpu != machine) {
        remote.give_up(sformat("its CPU is {}, and the bundle is for {}", remote.cpu, machine));
      }
      is_needed |= !remote.has_ended() && remote.state != "has";
    }
    if (all_reached(Stage::ended)) return;
    const bool may_sync = !is_slurm() && remotes_[0].state == "older" &&
                          find_program("rsync", Environment::inherited());
    may_sync ? start_rsync() : send_bundle(is_needed);
  }

  // rsync parses host names and quotes by its own rules, so it gets a placeholder for the host,
  // and the real ssh command comes through a variable. The source is our open descriptor, in case
  // the bundle's path has been replaced since.
  void start_rsync() {
    step_ = Step::syncing;
    Environment environment = Environment::inherited();
    Strings ssh = ssh_to(fleet_, host_);
    for (auto& word : ssh) word = shell_quote(word);
    environment.set("KPACK_RSH", sformat(R"(shift; exec {} "$@")", join(ssh, " ")));
    const std::string source = sformat("/proc/{}/fd/{}", read_link("/proc/self").value_or("self"),
                                       fleet_.shipment.bundle.file().get());
    const Strings command{find_program("rsync", environment).value(),
                          "--copy-links",
                          "--ignore-times",
                          "--no-whole-file",
                          "--stats",
                          sformat("--timeout={}", silence_limit.count()),
                          "--rsync-path=cd; rsync",
                          "-e",
                          R"(sh -c 'eval "$KPACK_RSH"' rsh)",
                          source,
                          "host:" + fleet_.shipment.own_path(token_, std::to_string(number_))};
    fleet_.executor.start(
        2 * number_ + 1, {command, environment, "."},
        {[this](std::string_view bytes) { rsync_output_ += bytes; },
         [this](const Executor::Exit& exit) {
           if (step_ != Step::syncing || stopping_) return;
           send_bundle(!exit.ending.exited_with(0));
           const auto at = rsync_output_.find("Total bytes sent:");
           if (!exit.ending.exited_with(0) || at == std::string::npos) return;
           std::string digits = rsync_output_.substr(at, rsync_output_.find('\n', at) - at);
           std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
           sent_ = sformat("sent {} with rsync", human_size(whole_number(digits).value_or(0)));
         }});
  }

  void send_bundle(bool is_needed) {
    const Fd& file = fleet_.shipment.bundle.file();
    step_ = Step::sending;
    sent_ = is_needed ? "sent " + human_size(file.size()) : "sent nothing";
    stdin_->send(sformat("{}\n", is_needed ? file.size() : 0));
    if (is_needed) stdin_->send(file);
  }

  void send_request() {
    step_ = Step::running;
    due_ = Clock::now();
    std::string request = wire::encode(wire::Kind::hole);
    if (!is_slurm()) request += wire::encode(wire::Kind::argument, "--host-name=" + host_);
    const std::string shard = sformat("{}{}", wire::shard_of_task, shard_count());
    if (shard_count() > 1) request += wire::encode(wire::Kind::argument, shard);
    stdin_->send(request + fleet_.shipment.request + wire::encode(wire::Kind::start));
  }

  void end(const std::string& why) {
    if (step_ == Step::syncing) fleet_.executor.end(2 * number_ + 1);
    step_ = Step::ended;
    stdin_.reset();
    errors_ = {};
    for (std::size_t task = 0; task < std::max<std::size_t>(tasks_, 1); ++task)
      remotes_.try_emplace(task);
    for (auto& [task, remote] : remotes_) {
      if (!remote.has_folder()) assign_folder(task);
      remote.end(last_srun_line_.empty() ? why : last_srun_line_);
    }
  }

  Fleet& fleet_;
  std::string host_;
  std::size_t number_;
  std::string token_;  // Makes the names of our temporary files on the host unique.
  Step step_ = Step::waiting;
  std::unique_ptr<StdinWriter> stdin_;
  wire::Lines lines_;
  // Standard error has its own pipe, because ssh may print in the middle of a line of the host's.
  Fd errors_;
  wire::Lines error_lines_;
  std::map<std::size_t, Remote> remotes_;  // By task.
  std::size_t tasks_ = 0;  // How many tasks srun has. 0 until the first task greets us.
  std::string last_srun_line_;
  std::string rsync_output_;
  std::string sent_;  // Such as "sent 3 MB", for the status line.
  // The deadline for greetings, and later the time of the next heartbeat.
  Clock::time_point due_;
  Clock::time_point last_activity_;
  std::uint64_t bytes_sent_at_last_check_ = 0;
  bool stopping_ = false;
};

// A terminal gets a live line for each host, and a log gets those lines once a minute.
class ProgressDisplay {
 public:
  void update(const std::list<Connection>& connections) {
    Strings live;
    for (const Connection& connection : connections) {
      const bool has_just_ended =
          connection.has_ended() && reported_as_ended_.insert(&connection).second;
      for (auto& line :
           has_just_ended || connection.is_under_way() ? connection.describe() : Strings{}) {
        has_just_ended ? print_if_possible(line) : live.push_back(std::move(line));
      }
    }
    if (Clock::now() < next_update_) return;
    next_update_ = Clock::now() + interval_;
    if (has_status_line()) return show_status_lines(live);
    for (const auto& line : live) print_if_possible(line);
  }

 private:
  // Errors are ignored, so that the reports are still written if the output is a closed pipe.
  static void print_if_possible(const std::string& line) {
    try {
      print_line(line);
    } catch (const Error&) {
      return;
    }
  }

  std::set<const Connection*> reported_as_ended_;
  std::chrono::milliseconds interval_{has_status_line() ? 200 : 60'000};
  Clock::time_point next_update_ = Clock::now() + interval_;
};

// Advances the connections, at most --at-once at a time, until all have ended.
void advance_all(Fleet& fleet, std::list<Connection>& connections) {
  ProgressDisplay display;
  auto next = connections.begin();
  for (;;) {
    const bool is_stopping = fleet.executor.stop_signal() != 0;
    std::size_t under_way = 0;
    for (Connection& connection : connections) {
      is_stopping ? connection.stop() : connection.advance();
      under_way += connection.is_under_way() ? 1 : 0;
    }
    for (; !is_stopping && next != connections.end() && under_way < fleet.options.at_once;
         ++under_way)
      next++->start();
    display.update(connections);
    if (under_way == 0) return clear_status();
    fleet.executor.wait(Clock::now() + std::chrono::milliseconds(100));
  }
}

}  // namespace

FleetOutcome run_connections(const FleetOptions& options, const Shipment& shipment,
                             const Strings& transport, const Strings& hosts) {
  Fleet fleet{options, shipment, transport, hosts.size()};
  std::list<Connection> connections;
  for (const auto& host : hosts) connections.emplace_back(fleet, host, connections.size());
  advance_all(fleet, connections);
  FleetOutcome outcome{.stop_signal = fleet.executor.stop_signal()};
  for (Connection& connection : connections) {
    for (auto& [task, remote] : connection.remotes()) outcome.remotes.push_back(std::move(remote));
  }
  return outcome;
}

}  // namespace kpack
