#pragma once

#include <optional>
#include <string>

#include "base/fd.hpp"
#include "base/wire.hpp"
#include "lab/merge/reading.hpp"

namespace kpack {

// One host, or one of Slurm's tasks: what it has said, and the folder for what it sends back.
class Remote {
 public:
  enum class Stage { connecting, greeted, ready, ended };

  // Takes the folder, and removes what an earlier run brought there.
  void settle(std::string name, std::string folder, RunPlace place);
  // A line of its output. Nothing that it holds can reach outside the folder.
  void read(std::string_view line);
  // Unless all has come, it leaves a report that says why.
  void end(const std::string& otherwise);
  void refuse(const std::string& why);

  [[nodiscard]] Stage stage() const { return stage_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_settled() const { return !folder_.empty(); }
  [[nodiscard]] bool has_ended() const {
    return stage_ == Stage::ended || exit_code_ || !trouble_.empty();
  }
  [[nodiscard]] std::string report_path() const;
  [[nodiscard]] std::optional<int> exit_code() const { return exit_code_; }
  // How its tests are going, or how they ended.
  [[nodiscard]] std::string describe() const;

  // From its greeting.
  std::string cpu;
  std::string state;  // Of its copy: has, lacks, or older, where it also has rsync.
  std::size_t tasks = 0;
  std::string node;

 private:
  void take(const wire::Message& message);
  void begin_file(const std::string& name);
  void read_console(std::string_view line);

  std::string name_;
  std::string folder_;
  RunPlace place_;
  Stage stage_ = Stage::connecting;
  Fd file_;
  wire::Lines console_lines_;
  std::size_t done_ = 0;
  std::size_t failed_ = 0;
  std::string last_of_console_;
  std::string error_;  // The bundle's.
  std::string noise_;  // The last line that was not ours.
  std::string trouble_;
  std::optional<int> exit_code_;
};

}  // namespace kpack
