// Finds the files that tests have made or changed in a run's tree.
//
// A run that passes must not pay for this, so nothing is recorded beforehand but one time. A file
// whose ctime is later has been written, unless the file is a hard link into the store and still
// has its packed size and time: other runs change the ctime of those.
//
// At first each look walks the whole tree. Once the walks add up, as when thousands of tests fail,
// inotify names the paths that have changed, and only those are examined.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/fd.hpp"
#include "base/text.hpp"
#include "bundle/index.hpp"

namespace kpack {

// The clock from which a file system stamps its files. That clock may advance in steps of up to a
// second, and may be a file server's.
class FileClock {
 public:
  // Reads the clock by touching `folder`.
  explicit FileClock(const std::string& folder);
  // In nanoseconds. No earlier write has a later time, and no later write has an earlier time.
  [[nodiscard]] std::int64_t now() const;

 private:
  Fd file_;
};

std::int64_t changed_at(const FileStatus& status);  // The ctime, in nanoseconds.

// Returns whether the file in a run's tree only keeps the name of a file that was left out.
bool is_placeholder(const FileStatus& status);

struct WrittenFile {
  std::string entry;  // The path, which starts with one of the `tops`.
  FileStatus status{};
  int error_number = 0;  // Set for a folder that cannot be listed.
};

class WrittenFiles {
 public:
  // Looks below the folders `tops`, but not below `skipped`. Their paths are absolute, or relative
  // to `run_folder`. The tree was complete at the time `unpacked_at`.
  WrittenFiles(std::string run_folder, Strings tops, Strings skipped, const Index& index,
               std::int64_t unpacked_at);

  // Returns all but the folders among what has been written since the last look.
  std::vector<WrittenFile> look();
  // The same, but also sees what inotify cannot, such as another machine's writes.
  std::vector<WrittenFile> look_everywhere();
  // The time of the last change of any kind that a look has seen, removals included.
  [[nodiscard]] std::int64_t last_change() const { return last_change_; }
  [[nodiscard]] std::string path_of(const std::string& entry) const;

 private:
  enum class Depth { alone, below };

  void examine(const std::string& entry, Depth depth);
  void list(const std::string& folder);
  [[nodiscard]] bool is_untouched(const std::string& entry, const FileStatus& status) const;
  [[nodiscard]] bool has_only_gained_a_cache(const std::string& entry,
                                             const FileStatus& status) const;
  [[nodiscard]] bool has_all_packed_files(const std::string& folder) const;
  bool read_notices(std::map<std::string, Depth>& paths) const;

  std::string run_folder_;
  Strings tops_;
  Strings skipped_;
  std::map<std::string_view, const Entry*> packed_;
  std::int64_t unpacked_at_;
  std::int64_t last_change_ = 0;
  std::map<std::string, FileStatus> seen_;  // The written files, as they last were.
  std::vector<WrittenFile> found_;
  std::size_t examined_ = 0;
  Fd notices_;
  std::map<int, std::string> watched_;  // Folders, by inotify's number.
  std::set<std::string> unwatched_;     // The folders for which inotify had no room.
};

// Returns whether the two statuses are of one file with one content.
bool is_same_version(const FileStatus& one, const FileStatus& other);

}  // namespace kpack
