// Copies what was written in a run's tree to the run's kept folder.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cache/kept_folder.hpp"
#include "cache/written_files.hpp"
#include "prepare/unpacked.hpp"

namespace kpack {

class TreeCopier {
 public:
  TreeCopier(const Bundle& bundle, const Unpacked& unpacked, const LauncherOptions& options);

  // The first call has a cost that grows with the tree.
  WrittenFiles& written();
  KeptFolder& folder() { return folder_; }

  // Whether `file` is in the folder of --output-dir, and so outlasts the run without a copy.
  static bool is_in_output_dir(const WrittenFile& file) { return file.entry.starts_with('/'); }
  // Returns the path of a copy of `file`. A file that has changed again is left to the next look.
  std::optional<std::string> keep(const WrittenFile& file, KeptFolder::Shelf& shelf,
                                  const KeptFolder::Pause& pause);
  // Returns the path of a copy of the file at the real path `path`, which may lie anywhere.
  std::optional<std::string> attach(const std::string& path, const FileStatus& status,
                                    KeptFolder::Shelf& shelf, const KeptFolder::Pause& pause);

 private:
  struct Copy {
    FileStatus of{};
    std::optional<std::string> path;
  };

  std::optional<std::string> copy_once(const std::string& path, const FileStatus& status,
                                       const std::string& name, KeptFolder::Shelf& shelf,
                                       const KeptFolder::Pause& pause);

  const Bundle& bundle_;
  const Unpacked& unpacked_;
  std::string private_output_;  // The folder of --output-dir, if only this run's tests write there.
  std::optional<WrittenFiles> written_;
  KeptFolder folder_;
  std::map<std::string, Copy> copies_;  // The latest copy of each file, by the file's path.
};

// Keeps the files that the program of --exec or --debugger wrote, and prints a note of where. Call
// it when that program has ended.
void keep_files_of_program(const Bundle& bundle, const Unpacked& unpacked,
                           const LauncherOptions& options);

}  // namespace kpack
