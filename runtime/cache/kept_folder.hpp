// The folder in which one run keeps copies of the files that its tests wrote, and the bounds on
// such folders.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/environment.hpp"
#include "base/text.hpp"
#include "cache/places.hpp"

namespace kpack {

struct KeepLimits {
  std::uint64_t bytes = 10'000'000'000;
  std::uint64_t days = 14;
};

// Reads KPACK_KEEP_SIZE and KPACK_KEEP_DAYS. Throws Fault::usage for a bad value.
KeepLimits keep_limits(const Environment& environment);

// Returns the folder that holds the kept folders of the runs that use `cache`. A cache for one run
// has them beside itself.
std::string kept_folders_of(const Cache& cache);

// The kept folder of an earlier run.
struct KeptRun {
  std::string path;
  std::int64_t ended = 0;   // In nanoseconds.
  std::uint64_t bytes = 0;  // On disk.
};

// Returns this user's kept folders in the folder `parent`, oldest first.
std::vector<KeptRun> kept_runs_in(const std::string& parent);
// Removes the kept folders in `parent` that are too old, and then the oldest until the rest fit.
// Those of running bundles stay, as does `own`. Returns a warning for each bound that has removed
// something.
Strings prune_kept_runs(const std::string& parent, KeepLimits limits, const std::string& own = {});

// Nothing is made on disk before the first copy. No function throws: what cannot be kept is named
// in the warnings that close() returns.
class KeptFolder {
 public:
  // Is called during a copy, which is given up if the result is false.
  using Pause = std::function<bool()>;

  // The copies go to `chosen` if that is given, and else to a new folder in `parent`.
  KeptFolder(std::string parent, const std::optional<std::string>& chosen, KeepLimits limits);

  // A subfolder for the files of one attempt at a test. No two get one path, even across runs.
  struct Shelf {
    std::string title;  // Any text, such as the test's id.
    std::string path;   // Set by the first copy.
  };

  // Copies the regular file `source` to `name` on `shelf`, and returns the copy's path.
  std::optional<std::string> add(const std::string& source, Shelf& shelf, const std::string& name,
                                 const Pause& pause);
  // Notes for a warning that `name` was not kept. `why` completes "NAME was not kept".
  void note_loss(const std::string& name, const std::string& why);
  // Brings the earlier runs' folders within the bounds, and returns all the warnings.
  Strings close();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

 private:
  void make();
  void check_room(std::uint64_t bytes) const;
  std::string claim_shelf(const std::string& title);
  Fd create(const std::string& path, mode_t mode);
  std::string copy(const std::string& source, Shelf& shelf, const std::string& name,
                   const Pause& pause);

  std::string parent_;  // Empty if the user chose the folder.
  std::string path_;
  KeepLimits limits_;
  bool is_made_ = false;
  FileLock lock_;
  std::uint64_t spare_ = 0;                    // The bytes that must stay free on the disk.
  std::map<std::string, std::size_t> copies_;  // How many names have been tried for each path.
  std::size_t count_ = 0;
  std::uint64_t bytes_ = 0;
  std::map<std::string, Strings> losses_;  // By reason.
};

}  // namespace kpack
