// A child process creates the namespace, and the parent keeps it alive through a descriptor. The
// parent's own view of the file system does not change, so reports still go where the user asked.
//
// A missing mount point cannot be created in a folder that is not writable, such as /home. Such a
// folder is replaced by a read-only copy of its top level, made of bind mounts.
#include "process/mount_namespace.hpp"

#include <linux/magic.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"

namespace kpack {
namespace {

constexpr std::size_t most_entries_to_copy = 256;

void check(long result) {
  if (result != 0) throw os_error("mount", "a folder");
}

void bind_mount(const std::string& source, const std::string& target) {
  check(mount(source.c_str(), target.c_str(), nullptr, MS_BIND | MS_REC, nullptr));
}

void mount_empty(const std::string& target) {
  check(mount("tmpfs", target.c_str(), "tmpfs", MS_NOSUID | MS_NODEV, "mode=755"));
}

std::string nearest_existing_path(std::string path) {
  while (!link_status_of(path)) path = parent_of(path);
  return path;
}

bool is_within_another(const Mount& mount, const std::vector<Mount>& all) {
  return std::any_of(all.begin(), all.end(), [&](const Mount& other) {
    return &other != &mount && is_within(mount.target, other.target);
  });
}

// Returns the folders to replace by copies, so that the missing targets of `mounts` can be created.
// Returns nullopt if such a folder cannot be copied, or is writable: a file that a test created
// there would not reach the real folder.
std::optional<std::set<std::string>> folders_to_copy(const std::vector<Mount>& mounts) {
  std::set<std::string> folders;
  for (const Mount& mount : mounts) {
    if (is_folder(mount.target) || is_within_another(mount, mounts)) continue;
    const std::string folder = try_real_path(nearest_existing_path(mount.target)).value_or("");
    struct statfs volume {};
    if (!is_folder(folder) || access(folder.c_str(), W_OK) == 0 ||
        access(folder.c_str(), R_OK) != 0 || statfs(folder.c_str(), &volume) != 0 ||
        volume.f_type == AUTOFS_SUPER_MAGIC) {
      return std::nullopt;
    }
    folders.insert(folder);
  }
  return folders;
}

void enter_new_namespace() {
  const uid_t user = geteuid();
  const gid_t group = getegid();
  check(unshare(user == 0 ? CLONE_NEWNS : CLONE_NEWNS | CLONE_NEWUSER));
  if (user != 0) {
    if (is_file("/proc/self/setgroups")) Fd::open("/proc/self/setgroups", O_WRONLY).write("deny");
    Fd::open("/proc/self/uid_map", O_WRONLY).write(sformat("{0} {0} 1", user));
    Fd::open("/proc/self/gid_map", O_WRONLY).write(sformat("{0} {0} 1", group));
  }
  check(mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr));
}

void replace_by_copy(const std::string& folder, const std::string& staging) {
  const Strings names = list_folder(folder);
  if (names.size() > most_entries_to_copy) throw Error("too much lies in " + folder);
  mount_empty(staging);
  check(mount(nullptr, staging.c_str(), nullptr, MS_UNBINDABLE, nullptr));
  for (const auto& name : names) {
    const std::string original = join_path(folder, name);
    const std::string copy = join_path(staging, name);
    if (const auto target = read_link(original)) {
      make_link(*target, copy);
      continue;
    }
    if (is_folder(original)) {
      make_folder(copy);
    } else {
      Fd::open(copy, O_WRONLY | O_CREAT);
    }
    bind_mount(original, copy);
  }
  check(mount(nullptr, staging.c_str(), nullptr, MS_PRIVATE, nullptr));
  if (folder != "/")
    return check(mount(staging.c_str(), folder.c_str(), nullptr, MS_MOVE, nullptr));
  check(chdir(staging.c_str()));
  check(syscall(SYS_pivot_root, ".", "."));
  check(umount2(".", MNT_DETACH));
}

void build_namespace(const MountPlan& plan, const std::set<std::string>& copied) {
  enter_new_namespace();
  for (const auto& folder : copied) replace_by_copy(folder, plan.staging);
  std::vector<Mount> mounts = plan.mounts;
  for (const auto& folder : plan.kept) {
    const Mount same{folder, folder};
    if (is_within_another(same, plan.mounts)) mounts.push_back(same);
  }
  // Open every source first, since a mount may hide the source of a later mount.
  std::vector<Fd> sources;
  sources.reserve(mounts.size());
  for (const Mount& each : mounts)
    sources.push_back(each.source.empty() ? Fd() : Fd::open(each.source, O_PATH));
  for (std::size_t i = 0; i < mounts.size(); ++i) {
    make_folders(mounts[i].target);
    if (sources[i]) {
      bind_mount(sformat("/proc/self/fd/{}", sources[i].get()), mounts[i].target);
    } else {
      mount_empty(mounts[i].target);
    }
  }
  for (const auto& folder : copied) {
    check(mount(nullptr, folder.c_str(), nullptr,
                MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID | MS_NODEV, nullptr));
  }
}

}  // namespace

std::optional<MountNamespace> MountNamespace::make(const MountPlan& plan) {
  const auto copied = folders_to_copy(plan.mounts);
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = copied ? fork() : -1;
  if (child < 0) return std::nullopt;
  if (child == 0) {
    try {
      build_namespace(plan, *copied);
      raise(SIGSTOP);
    } catch (const std::exception&) {
      // The child reports failure by exiting rather than stopping.
    }
    _exit(1);
  }
  int status = 0;
  if (waitpid(child, &status, WUNTRACED) != child || !WIFSTOPPED(status)) return std::nullopt;
  std::optional<MountNamespace> made(std::in_place);
  try {
    if (geteuid() != 0) made->files_.push_back(Fd::open(sformat("/proc/{}/ns/user", child)));
    made->files_.push_back(Fd::open(sformat("/proc/{}/ns/mnt", child)));
  } catch (const Error&) {
    made.reset();
  }
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
  return made;
}

std::vector<int> MountNamespace::descriptors() const {
  std::vector<int> numbers;
  numbers.reserve(files_.size());
  for (const Fd& file : files_) numbers.push_back(file.get());
  return numbers;
}

}  // namespace kpack
