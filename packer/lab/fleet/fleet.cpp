#include "lab/fleet/fleet.hpp"

#include <list>
#include <set>

#include "base/exit_codes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "lab/fleet/connection.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

using Clock = Executor::Clock;

// The ssh or srun command, with the user's options and the program's full path.
Strings find_transport(const FleetOptions& options) {
  const char* flag = options.slurm ? "--slurm" : "--ssh";
  auto command = shell_words(options.slurm ? "srun " + *options.slurm : options.ssh);
  if (!command || command->empty()) {
    throw usage_error(sformat("{} is empty, or leaves a quote open", flag),
                      "write it as for a shell");
  }
  const auto path = find_program(command->front(), Environment::inherited());
  if (!path)
    throw Error(sformat("{} was not found", command->front()), "install it, or put it on PATH");
  command->front() = *path;
  return *command;
}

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
void run_connections(Fleet& fleet, std::list<Connection>& connections) {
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

int run_fleet(FleetOptions options) {
  MergeOptions& reports = options.reports;
  const std::string default_json = join_path(options.output_folder, "report.json");
  const std::string default_html = join_path(options.output_folder, "report.html");
  if (reports.json.empty()) reports.json = default_json;
  if (reports.html.empty()) reports.html = default_html;
  const Strings hosts = options.slurm ? Strings{""} : host_names(options);
  const Shipment shipment(options);
  const Strings transport = find_transport(options);
  Merger merger(reports);  // This removes earlier reports, so it comes after every other check.
  // If a flag sends this run's report elsewhere, an old report in the usual place would mislead.
  if (try_real_path(default_json) != try_real_path(reports.baseline)) discard_report(default_json);
  discard_report(default_html);

  Strings paths;
  int signal = 0;
  bool is_bad_usage = true;
  {
    Fleet fleet{options, shipment, transport, hosts.size()};
    std::list<Connection> connections;
    for (const auto& host : hosts) connections.emplace_back(fleet, host, connections.size());
    run_connections(fleet, connections);
    signal = fleet.executor.stop_signal();
    for (const Connection& connection : connections) {
      for (const auto& [task, remote] : connection.remotes()) {
        paths.push_back(remote.report_path());
        is_bad_usage &= remote.exit_code() == exit_code::usage;
      }
    }
  }
  print_note(sformat("see {}; each host's files are in {}", reports.html,
                     join_path(options.output_folder, "hosts")));
  const int code = merger.merge(paths);
  if (signal != 0) return exit_code::signal_base + signal;
  return is_bad_usage ? exit_code::usage : code;
}

}  // namespace kpack
