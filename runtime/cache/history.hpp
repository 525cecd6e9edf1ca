// The results of a bundle's earlier runs on this host, for --last-failed and for starting the
// longest tests first. The history is optional: if it is lost or damaged, a run does without it.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <unordered_map>

#include "cache/places.hpp"

namespace kpack {

struct PastResult {
  double seconds = 0;
  bool failed = false;
};

// The results by suite id, and then by case name.
using History = std::map<std::string, std::unordered_map<std::string, PastResult>>;

// The file that holds a History. It is named by the bundle's path, so that it outlives a repack.
class HistoryFile {
 public:
  HistoryFile(const Cache& cache, const std::string& bundle_path, const std::string& host_name);

  [[nodiscard]] History read() const;
  // Applies `change` to the stored history under a lock, so that runs that end together, such as
  // shards, do not lose each other's changes.
  void update(const std::function<void(History&)>& change) const;

 private:
  Cache cache_;
  std::string path_;
};

// Removes the histories of all bundles, once no run is writing one.
void clear_histories(const Cache& cache);

}  // namespace kpack
