// What earlier runs of a bundle found on this host, for --last-failed and for putting the longest
// tests first. It is only a help: if it is lost or damaged, a run does without.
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

// By suite, and then by case.
using History = std::map<std::string, std::unordered_map<std::string, PastResult>>;

// A bundle is known by its path, so that its history outlives a repack.
class HistoryFile {
 public:
  HistoryFile(const Cache& cache, const std::string& bundle_path, const std::string& host_name);

  [[nodiscard]] History read() const;
  // Runs that end together, such as shards, each get their changes in.
  void update(const std::function<void(History&)>& change) const;

 private:
  void remove_old_files() const;

  Cache cache_;
  std::string folder_;
  std::string path_;
};

}  // namespace kpack
