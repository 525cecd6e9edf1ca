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

// The boot is in the name, as a lock may not show on another machine.
std::string partial_prefix(const std::string& path) {
  return sformat(".kpack-partial-{}-", digest_of(boot_id() + name_of(path)).hex().substr(0, 8));
}

// Those that a killed writer of this path has left. A living one holds a lock on its own.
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
  if (is_folder("/proc/self/fd")) {  // It is needed to give the file a name.
    descriptor = open(parent_of(path_).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
  }
  if (descriptor < 0) {
    descriptor = open(temporary_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
    if (descriptor < 0) throw os_error("write", path);
    named_ = true;
  }
  file_ = Fd(descriptor, path);
  // It outlasts the descriptor for writing, while which a program could not be started.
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
  // A rename over another file makes ext4 write this one out first.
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
