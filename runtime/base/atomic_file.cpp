#include "base/atomic_file.hpp"

#include <sys/file.h>
#include <unistd.h>
#include <cstdio>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"

namespace kpack {
namespace {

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
