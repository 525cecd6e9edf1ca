// File system operations that throw Error on failure. The try_ variants return nothing instead.
#pragma once

#include <optional>
#include <string>

#include "base/fd.hpp"
#include "base/text.hpp"

namespace kpack {

// Return the result of stat() and of lstat() on `path`, or nullopt if the call fails.
std::optional<FileStatus> status_of(const std::string& path);
std::optional<FileStatus> link_status_of(const std::string& path);
std::int64_t modified_at(const FileStatus& status);  // In nanoseconds.
bool is_file(const std::string& path);
bool is_folder(const std::string& path);

// Returns `path` as an absolute path, with every symbolic link resolved.
std::string real_path(const std::string& path);
std::optional<std::string> try_real_path(const std::string& path);
std::optional<std::string> read_link(const std::string& path);
// Returns the names in the folder `path`, sorted bytewise.
Strings list_folder(const std::string& path);
// Returns the names in the folder `path` in no order, or no names if it cannot be listed.
Strings try_list_folder(const std::string& path);
// Returns the content of `path`. Reads until end of file, so it also works for files in /proc.
std::string read_file(const std::string& path);
std::optional<std::string> try_read_file(const std::string& path);
// Returns the sorted, normalised paths that match the glob `pattern`, relative to `folder`.
// Wildcard characters in `folder` itself are taken literally.
Strings paths_matching(const std::string& folder, const std::string& pattern);

// Create the folder `path`, without and with its parents. An existing folder is left unchanged.
void make_folder(const std::string& path, mode_t mode = 0777);
void make_folders(const std::string& path, mode_t mode = 0777);
void make_link(const std::string& target, const std::string& path);
void rename_file(const std::string& from, const std::string& to);
// Removes as much of `path` as possible, read-only folders included. Follows no symbolic link.
void remove_tree(const std::string& path) noexcept;

// Closes every descriptor except `kept`. A forked child that never calls exec needs this.
void close_files_but(int kept);
// Returns the bytes available in `folder`, or nullopt if its file system does not report them.
std::optional<std::uint64_t> free_space(const std::string& folder);

// Returns 16 hex digits, for a name that must not collide across processes or machines.
std::string unique_name();
// Returns the kernel's boot id. If the id is hidden, returns a new id in each process. That is
// safe, since it only makes the cache check more.
const std::string& boot_id();

// A new, private temporary folder, which the destructor removes.
class ScratchFolder {
 public:
  // Creates the folder in `parent`, which defaults to TMPDIR or else /tmp.
  explicit ScratchFolder(const std::string& parent = {});
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { remove_tree(path_); }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// An output file that appears at its path, complete, only when commit() is called. Until then, an
// existing file at that path is untouched.
//
// Where the file system supports O_TMPFILE, the new file has no name before commit(), so not even
// SIGKILL leaves a partial file. Elsewhere, the next AtomicFile for the same path removes what a
// killed writer left.
class AtomicFile {
 public:
  enum class Sync { no, yes };

  // The umask applies to `mode`. If `path` is a symbolic link, its target is replaced.
  AtomicFile(const std::string& path, mode_t mode);
  ~AtomicFile();

  [[nodiscard]] const Fd& file() const { return file_; }
  void commit(Sync sync = Sync::yes);

 private:
  std::string path_;
  std::string temporary_;
  bool named_ = false;
  Fd file_;
  Fd lock_;
};

}  // namespace kpack
