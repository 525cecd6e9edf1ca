#pragma once

#include <optional>
#include <string>

namespace kpack {

// Turns the paths in one run's report into paths that work in the current folder.
//
// A relative path starts at the folder in which the run was started, and the report and the files
// have often been copied since. `kpack run` puts both in hosts/NAME, and CI may download both into
// any folder. So the run's files are looked for near the report.
class LocalPaths {
 public:
  explicit LocalPaths(const std::string& report_path);

  // Each returns its argument if that is absolute, or if no copy is found.
  std::string of_folder(const std::string& path);
  std::string of_file(const std::string& path);

 private:
  // The files of the run's folder `from` are now in `to`. "" is the current folder of each.
  struct Move {
    std::string from;
    std::string to;
  };

  [[nodiscard]] Move find_move(const std::string& folder) const;
  std::string moved(const std::string& path, const std::string& folder);

  std::string report_folder_;
  std::optional<Move> move_;  // The first relative path decides for the whole run.
};

}  // namespace kpack
