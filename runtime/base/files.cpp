#include "base/files.hpp"

#include <dirent.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "base/bytes.hpp"
#include "base/digest.hpp"
#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/format.hpp"
#include "base/path.hpp"

namespace kpack {
namespace {

using Folder = std::unique_ptr<DIR, int (*)(DIR*)>;

// Returns the names in `folder`. Afterwards errno is 0 unless the listing failed.
Strings names_in(DIR* folder) {
  Strings names;
  for (;;) {
    errno = 0;
    const dirent* entry = readdir(folder);
    if (entry == nullptr) return names;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
}

void remove_at(int parent, const char* name) {
  if (unlinkat(parent, name, 0) == 0 || errno == ENOENT) return;
  // EBUSY means a mount point. What a test has mounted there must not be emptied.
  if (unlinkat(parent, name, AT_REMOVEDIR) == 0 || errno == EBUSY) return;
  FileStatus status{};
  if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISDIR(status.st_mode)) return;
  if ((status.st_mode & S_IRWXU) != S_IRWXU && fchmodat(parent, name, S_IRWXU, 0) != 0) return;
  const int descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (const Folder folder{descriptor < 0 ? nullptr : fdopendir(descriptor), closedir}) {
    for (const auto& child : names_in(folder.get())) remove_at(descriptor, child.c_str());
  }
  unlinkat(parent, name, AT_REMOVEDIR);
}

// Returns the name prefix of the temporary files for `path`. The prefix depends on the boot id,
// because another machine's lock on such a file may not be visible here.
std::string partial_prefix(const std::string& path) {
  return sformat(".kpack-partial-{}-", digest_of(boot_id() + name_of(path)).hex().substr(0, 8));
}

// Removes the files in `folder` that start with `prefix` and were left by a killed writer. A live
// writer holds a lock on its file.
void remove_partial_files(const std::string& folder, const std::string& prefix) {
  for (const auto& path : paths_matching(folder, prefix + "*")) {
    const Fd file(open(path.c_str(), O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), path);
    if (file && flock(file.get(), LOCK_EX | LOCK_NB) == 0) unlink(path.c_str());
  }
}

}  // namespace

std::optional<FileStatus> status_of(const std::string& path) {
  FileStatus status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return status;
}

std::optional<FileStatus> link_status_of(const std::string& path) {
  FileStatus status{};
  if (lstat(path.c_str(), &status) != 0) return std::nullopt;
  return status;
}

std::int64_t modified_at(const FileStatus& status) {
  return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
}

bool is_file(const std::string& path) {
  const auto status = status_of(path);
  return status && S_ISREG(status->st_mode);
}

bool is_folder(const std::string& path) {
  const auto status = status_of(path);
  return status && S_ISDIR(status->st_mode);
}

std::optional<std::string> try_real_path(const std::string& path) {
  std::array<char, PATH_MAX> buffer{};
  if (realpath(path.c_str(), buffer.data()) == nullptr) return std::nullopt;
  return buffer.data();
}

std::string real_path(const std::string& path) {
  if (auto real = try_real_path(path)) return *real;
  throw os_error("find", path);
}

std::optional<std::string> read_link(const std::string& path) {
  std::array<char, PATH_MAX> buffer{};
  const ssize_t length = readlink(path.c_str(), buffer.data(), buffer.size());
  if (length < 0) return std::nullopt;
  return std::string(buffer.data(), static_cast<std::size_t>(length));
}

Strings list_folder(const std::string& path) {
  const Folder folder(opendir(path.c_str()), closedir);
  if (!folder) throw os_error("list", path);
  Strings names = names_in(folder.get());
  if (errno != 0) throw os_error("list", path);
  std::sort(names.begin(), names.end());
  return names;
}

Strings try_list_folder(const std::string& path) {
  const Folder folder(opendir(path.c_str()), closedir);
  return folder ? names_in(folder.get()) : Strings{};
}

std::string read_file(const std::string& path) {
  const Fd file = Fd::open(path);
  std::string bytes(file.size() + 256, '\0');
  for (std::size_t filled = 0;;) {
    if (filled == bytes.size()) bytes.resize(2 * filled);
    const ssize_t got = read(file.get(), &bytes[filled], bytes.size() - filled);
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw os_error("read", path);
    if (got == 0) {
      bytes.resize(filled);
      return bytes;
    }
    filled += static_cast<std::size_t>(got);
  }
}

std::optional<std::string> try_read_file(const std::string& path) {
  // Avoid the usual failure: a static program's first exception adds over a millisecond to startup.
  if (access(path.c_str(), F_OK) != 0) return std::nullopt;
  try {
    return read_file(path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

// This avoids glob(3), which would link getpwnam into a static program.
Strings paths_matching(const std::string& folder, const std::string& pattern) {
  Strings paths{folder};
  for (const auto& part : split(pattern, "/")) {
    Strings next;
    for (const auto& path : paths) {
      Strings names{part};
      if (part.find_first_of("*?[") != std::string::npos) {
        names = try_list_folder(path);
        std::erase_if(names, [&](const std::string& name) { return !matches_glob(part, name); });
      }
      for (const auto& name : names) next.push_back(normal_path(join_path(path, name)));
    }
    paths = std::move(next);
  }
  std::erase_if(paths, [](const std::string& path) { return !status_of(path); });
  std::sort(paths.begin(), paths.end());
  return paths;
}

void make_folder(const std::string& path, mode_t mode) {
  if (mkdir(path.c_str(), mode) == 0) return;
  const int reason = errno;
  if (!is_folder(path)) throw os_error("make the folder", path, reason);
}

void make_folders(const std::string& path, mode_t mode) {
  if (path.empty() || is_folder(path)) return;
  make_folders(parent_of(path), mode);
  make_folder(path, mode);
}

void make_link(const std::string& target, const std::string& path) {
  if (symlink(target.c_str(), path.c_str()) != 0) throw os_error("make the link", path);
}

void rename_file(const std::string& from, const std::string& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) throw os_error("write", to);
}

void remove_tree(const std::string& path) noexcept {
  remove_at(AT_FDCWD, path.c_str());
}

void close_files_but(int kept) {
  for (int file = 0; file < kept; ++file) close(file);
  closefrom(kept + 1);
}

std::optional<std::uint64_t> free_space(const std::string& folder) {
  struct statvfs volume {};
  if (statvfs(folder.c_str(), &volume) != 0 || volume.f_blocks == 0) return std::nullopt;
  return volume.f_bavail * volume.f_frsize;
}

std::string unique_name() {
  static std::atomic<std::uint64_t> counter;
  // The kernel gives each program 16 random bytes. Unlike getrandom, that works on Linux 3.10.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  std::string seed(reinterpret_cast<const char*>(getauxval(AT_RANDOM)), 16);
  append(seed, getpid());
  append(seed, counter++);
  append(seed, std::chrono::system_clock::now().time_since_epoch().count());
  return digest_of(seed).hex().substr(0, 16);
}

const std::string& boot_id() {
  static const std::string given = try_read_file("/proc/sys/kernel/random/boot_id").value_or("");
  static const std::string id = given.empty() ? unique_name() : given;
  return id;
}

ScratchFolder::ScratchFolder(const std::string& parent)
    : path_(absolute_path(join_path(
          !parent.empty() ? parent : Environment::inherited().get("TMPDIR").value_or("/tmp"),
          "kpack-XXXXXX"))) {
  if (mkdtemp(path_.data()) == nullptr) throw os_error("make a folder in", parent_of(path_));
}

AtomicFile::AtomicFile(const std::string& path, mode_t mode)
    : path_(try_real_path(path).value_or(absolute_path(path))) {
  const std::string prefix = partial_prefix(path_);
  remove_partial_files(parent_of(path_), prefix);
  temporary_ = join_path(parent_of(path_), prefix + unique_name());
  int descriptor = -1;
  if (is_folder("/proc/self/fd")) {  // linkat() needs /proc to name an O_TMPFILE file.
    descriptor = open(parent_of(path_).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
  }
  if (descriptor < 0) {
    descriptor = open(temporary_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
    if (descriptor < 0) throw os_error("write", path);
    named_ = true;
  }
  file_ = Fd(descriptor, path);
  // The lock uses a second, read-only descriptor, so that the writable descriptor can be closed
  // before the rename. A program cannot be started while it is open for writing.
  const std::string name = named_ ? temporary_ : sformat("/proc/self/fd/{}", descriptor);
  lock_ = Fd(open(name.c_str(), O_RDONLY | O_CLOEXEC), path);
  flock(lock_.get(), LOCK_SH | LOCK_NB);
}

AtomicFile::~AtomicFile() {
  if (named_) unlink(temporary_.c_str());
}

void AtomicFile::commit(Sync sync) {
  if (sync == Sync::yes) file_.sync();
  if (!named_) {
    const std::string handle = sformat("/proc/self/fd/{}", file_.get());
    if (linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      throw os_error("write", file_.name());
    }
    named_ = true;
  }
  file_.close();
  // Renaming over another file makes ext4 flush the new file first. An exchange avoids that wait.
  const bool is_exchanged =
      sync == Sync::no && is_file(path_) &&
      renameat2(AT_FDCWD, temporary_.c_str(), AT_FDCWD, path_.c_str(), RENAME_EXCHANGE) == 0;
  if (is_exchanged) {
    unlink(temporary_.c_str());
  } else {
    rename_file(temporary_, path_);
  }
  named_ = false;
}

}  // namespace kpack
