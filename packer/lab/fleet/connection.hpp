#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "lab/fleet/feeder.hpp"
#include "lab/fleet/remote.hpp"
#include "lab/fleet/shipment.hpp"
#include "run/executor.hpp"

namespace kpack {

// What the connections of a run share.
struct Fleet {
  const FleetOptions& options;
  const Shipment& shipment;
  Strings program;  // ssh or srun, with the user's options.
  std::size_t hosts = 0;
  std::set<std::string> folders_taken;
  Executor executor;
};

// One ssh, to one host, or one srun, to all of its tasks. They share its standard input, so each
// step waits for all of them.
class Connection {
 public:
  // The host is "" for Slurm. `number` counts from 0.
  Connection(Fleet& fleet, std::string host, std::size_t number);

  void start();
  // Takes the next step, if it is time.
  void advance();
  // The tests stop, and their reports still come back.
  void stop();

  [[nodiscard]] bool is_under_way() const { return step_ != Step::waiting && step_ != Step::ended; }
  [[nodiscard]] bool has_ended() const { return step_ == Step::ended; }
  [[nodiscard]] const std::map<std::size_t, Remote>& remotes() const { return remotes_; }
  // A line for each of those.
  [[nodiscard]] Strings describe() const;

 private:
  enum class Step { waiting, connecting, syncing, sending, running, ended };

  [[nodiscard]] bool is_slurm() const { return host_.empty(); }
  [[nodiscard]] std::size_t shard_count() const;
  [[nodiscard]] bool all_reached(Remote::Stage stage) const;
  void read(std::string_view line);
  void read_errors();
  bool has_stalled();
  void settle(std::size_t task);
  void ship();
  void start_rsync();
  void send_bundle(bool is_needed);
  void send_request();
  void end(const std::string& why);

  Fleet& fleet_;
  std::string host_;
  std::size_t number_;
  std::string token_;
  Step step_ = Step::waiting;
  std::unique_ptr<Feeder> feeder_;
  wire::Lines lines_;
  Fd errors_;  // Apart, since ssh may print in the middle of a line that it passes on.
  wire::Lines error_lines_;
  std::map<std::size_t, Remote> remotes_;  // By task.
  std::size_t tasks_ = 0;                  // Once one has said.
  std::string last_of_srun_;
  std::string of_rsync_;
  std::string sent_;  // For people.
  Executor::Clock::time_point due_;
  Executor::Clock::time_point last_sign_;  // Of life.
  std::uint64_t sent_by_then_ = 0;
  bool stopping_ = false;
};

}  // namespace kpack
