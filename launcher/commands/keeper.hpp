// Decides when a run's files are kept, and to which test each file belongs.
//
// A later test may replace or remove a failed test's files, so they are copied as soon as the
// failed process has ended. A file belongs to a process if no other was alive when the file last
// changed. It belongs to a case if the process ran no other, or was seen in that case before and
// after that time. A core file names its process itself. Any other file is kept, but listed for no
// test.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "commands/declared_details.hpp"
#include "commands/kept_files.hpp"
#include "commands/run_plan.hpp"
#include "run/runner.hpp"
#include "run/timeline.hpp"

namespace kpack {

class Keeper : public RunObserver {
 public:
  Keeper(const Bundle& bundle, const Unpacked& unpacked, const LauncherOptions& options,
         const RunPlan& plan, EventSink sink);

  void begin(const Job& job, const std::string& folder) override;
  void read(const Job& job, std::string_view output, Session& session) override;
  void poll(const Job& job, const std::function<Position()>& look) override;
  void end(const Job& job, pid_t child) override;
  void complete(const Job& job, ProcessReport& report, const Pause& pause) override;
  void finish(RunFinished& summary, const Pause& pause) override;

 private:
  // A process whose report has not been completed.
  struct Process {
    Lifetime& lifetime;
    DeclaredDetails declared;
    std::vector<WrittenFile> files;  // What may be this process's among the files of earlier looks.
  };
  struct Claim {
    WrittenFile file;
    const Lifetime* owner = nullptr;  // Null if the file may be of several processes, or of none.
    bool is_own_core = false;         // The file is the core of the owner's test program.
  };

  void add_declared_details(const Job& job, const std::vector<CaseResult*>& cases,
                            ProcessReport& report, const Pause& pause);
  std::vector<Claim> sort_out(std::vector<WrittenFile> files, const Lifetime* current);
  void keep_for(const Lifetime& current, const std::vector<CaseResult*>& cases,
                ProcessReport& report, const Pause& pause);
  KeptFolder::Shelf& shelf_for(const Lifetime* owner, const std::string& name);
  KeptFolder::Shelf& shelf_for(const Claim& claim);
  [[nodiscard]] bool has_output_dir_changed(std::int64_t since) const;

  const Unpacked& unpacked_;
  const LauncherOptions& options_;
  const RunPlan& plan_;
  EventSink sink_;
  TreeCopier copier_;
  Timeline timeline_;
  std::map<std::size_t, Process> processes_;
  std::vector<WrittenFile> backlog_;  // Found by a look, and not yet kept.
  std::map<std::pair<const Lifetime*, std::string>, KeptFolder::Shelf> shelves_;
  bool has_looked_ = false;
};

}  // namespace kpack
