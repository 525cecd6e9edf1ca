// Operations on the file system that throw Error.
#pragma once

#include <optional>
#include <string>

#include "base/fd.hpp"
#include "base/text.hpp"

namespace kpack {

// Both are empty where there is nothing to be seen. The first follows links.
std::optional<FileStatus> status_of(const std::string& path);
std::optional<FileStatus> link_status_of(const std::string& path);
std::int64_t modified_at(const FileStatus& status);  // In nanoseconds.
bool is_file(const std::string& path);
bool is_folder(const std::string& path);

// With every link resolved.
std::string real_path(const std::string& path);
std::optional<std::string> try_real_path(const std::string& path);
std::optional<std::string> read_link(const std::string& path);
// Sorted by bytes.
Strings list_folder(const std::string& path);
// In no order, and empty if it cannot be listed.
Strings try_list_folder(const std::string& path);
// Reads to the end, so that it also serves for /proc.
std::string read_file(const std::string& path);
std::optional<std::string> try_read_file(const std::string& path);
// The normal paths that a glob leads to from a folder, whose own name is no pattern. Sorted.
Strings paths_matching(const std::string& folder, const std::string& pattern);

// A folder that is there already is left as it is.
void make_folder(const std::string& path, mode_t mode = 0777);
void make_folders(const std::string& path, mode_t mode = 0777);
void make_link(const std::string& target, const std::string& path);
void rename_file(const std::string& from, const std::string& to);
// Removes what it can, read-only folders included, and follows no link.
void remove_tree(const std::string& path) noexcept;

// For a forked child that starts no program.
void close_files_but(int kept);
// Empty where the file system does not tell.
std::optional<std::uint64_t> free_space(const std::string& folder);

// Sixteen hex digits, for names that must not collide with those of any other process or machine.
std::string unique_name();
// Where it is hidden, each start counts as a boot of its own, which is safe.
const std::string& boot_id();

// A new, private folder among the temporary files, which goes with this object.
class ScratchFolder {
 public:
  // By default it lies in TMPDIR, or /tmp.
  explicit ScratchFolder(const std::string& parent = {});
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { remove_tree(path_); }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace kpack
