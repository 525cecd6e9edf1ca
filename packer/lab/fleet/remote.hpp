#pragma once

#include <optional>
#include <string>

#include "base/fd.hpp"
#include "base/wire.hpp"
#include "lab/merge/merge.hpp"

namespace kpack {

// One host, or one of Slurm's tasks: the state that it has reported, and the folder for its files.
class Remote {
 public:
  enum class Stage { connecting, greeted, ready, ended };

  // Sets the remote's name and folder, and removes an earlier run's files from the folder.
  void assign_folder(std::string name, std::string folder, RunMetadata metadata);
  // Handles a line of the remote's output. No line can make it write outside the folder.
  void read(std::string_view line);
  // Call this when the connection has closed. An incomplete remote gets a report that says why,
  // with `fallback_reason` if no better reason is known.
  void end(const std::string& fallback_reason);
  // Marks the remote as incomplete. The first reason is kept.
  void give_up(const std::string& why);

  [[nodiscard]] Stage stage() const { return stage_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool has_folder() const { return !folder_.empty(); }
  [[nodiscard]] bool has_ended() const {
    return stage_ == Stage::ended || exit_code_ || !failure_.empty();
  }
  [[nodiscard]] std::string report_path() const;
  [[nodiscard]] std::optional<int> exit_code() const { return exit_code_; }
  // The progress of the remote's tests, or how they ended.
  [[nodiscard]] std::string describe() const;

  // The fields of the remote's greeting.
  std::string cpu;
  // "has" this bundle, "lacks" it, or has an "older" bundle of this name and rsync too.
  std::string state;
  std::size_t tasks = 0;
  std::string node;

 private:
  void take(const wire::Message& message);
  void begin_file(const std::string& name);
  void read_console(std::string_view line);

  std::string name_;
  std::string folder_;
  RunMetadata metadata_;
  Stage stage_ = Stage::connecting;
  Fd file_;
  wire::Lines console_lines_;
  std::size_t done_ = 0;
  std::size_t failed_ = 0;
  std::string summary_line_;
  std::string error_;            // The last error that the bundle printed.
  std::string last_stray_line_;  // The last line outside the protocol, such as an error from ssh.
  std::string failure_;          // Why the remote is incomplete.
  std::optional<int> exit_code_;
};

}  // namespace kpack
