// Lists what a run's tree holds, apart from its hard links into the store, and makes those entries.
// Each run makes the hard links anew, so that a spare tree holds nothing of the store, and nothing
// that was edited for a host.
#pragma once

#include <sys/stat.h>

#include <deque>
#include <string>
#include <vector>

#include "bundle/unpack.hpp"

namespace kpack {

// A placeholder stands for a file or a folder that was left out of the bundle.
inline bool is_placeholder(const Entry& entry) {
  return (entry.mode & S_ISVTX) != 0;
}

class RunEntries {
 public:
  // `packed` are entries of the bundle. `extras` are further folders, links and placeholders, and
  // the folders above those are added too. A link may point into `library_tree`.
  RunEntries(const std::vector<const Entry*>& packed, const std::vector<Entry>& extras,
             std::string library_tree);
  RunEntries(const RunEntries&) = delete;
  RunEntries& operator=(const RunEntries&) = delete;

  // A folder comes before its contents.
  [[nodiscard]] const std::vector<const Entry*>& list() const { return list_; }

 private:
  [[nodiscard]] const Entry* with_real_target(const Entry& entry);

  std::string library_tree_;
  std::deque<Entry> added_;  // The entries that the bundle's index lacks in this form.
  std::vector<const Entry*> list_;
};

// Makes the folders, links and placeholders among `entries` in `tree`. Returns the jobs that unpack
// the other entries there.
std::vector<UnpackJob> lay_out(const std::vector<const Entry*>& entries, const std::string& tree);

}  // namespace kpack
