#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "lab/fleet/remote.hpp"
#include "lab/fleet/shipment.hpp"
#include "lab/fleet/stdin_writer.hpp"
#include "run/executor.hpp"

namespace kpack {

// What the connections of a run share.
struct Fleet {
  const FleetOptions& options;
  const Shipment& shipment;
  Strings program;  // ssh or srun, with the user's options.
  std::size_t hosts = 0;
  std::set<std::string> folders_taken;  // The names of the folders in hosts/.
  Executor executor;
};

// One ssh process for one host, or one srun process for all of its tasks. Slurm's tasks share
// srun's standard input, so each step waits until every task is ready for it.
class Connection {
 public:
  // `host` is "" for Slurm. `number` counts from 0.
  Connection(Fleet& fleet, std::string host, std::size_t number);

  void start();
  // Takes the next step, if the remotes are ready for it or a deadline has passed.
  void advance();
  // Stops the tests. Their reports still come back.
  void stop();

  [[nodiscard]] bool is_under_way() const { return step_ != Step::waiting && step_ != Step::ended; }
  [[nodiscard]] bool has_ended() const { return step_ == Step::ended; }
  [[nodiscard]] const std::map<std::size_t, Remote>& remotes() const { return remotes_; }
  // A line of status for each remote.
  [[nodiscard]] Strings describe() const;

 private:
  enum class Step { waiting, connecting, syncing, sending, running, ended };

  [[nodiscard]] bool is_slurm() const { return host_.empty(); }
  [[nodiscard]] std::size_t shard_count() const;
  [[nodiscard]] bool all_reached(Remote::Stage stage) const;
  void read(std::string_view line);
  void read_errors();
  bool has_stalled();
  void assign_folder(std::size_t task);
  void ship();
  void start_rsync();
  void send_bundle(bool is_needed);
  void send_request();
  void end(const std::string& why);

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
  Executor::Clock::time_point
      due_;  // The deadline for greetings, and later the time of the next heartbeat.
  Executor::Clock::time_point last_activity_;
  std::uint64_t bytes_sent_at_last_check_ = 0;
  bool stopping_ = false;
};

}  // namespace kpack
