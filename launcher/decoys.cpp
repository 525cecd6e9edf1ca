#include "decoys.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include "base/format.hpp"
#include "bundle/layout.hpp"

namespace kpack {

Decoys::Decoys(const Workspace& workspace, const std::vector<const Entry*>& entries) {
  if (entries.empty()) return;
  events_ = Fd(inotify_init1(IN_CLOEXEC | IN_NONBLOCK), "inotify");
  for (const Entry* entry : entries) {
    const std::string path = workspace.path_of(entry->path);
    const Fd file = Fd::open(path, O_WRONLY | O_CREAT | O_EXCL);
    file.set_mode(entry->mode);
    if (ftruncate(file.get(), static_cast<off_t>(entry->size)) != 0) throw os_error("write", path);
    const int watch = inotify_add_watch(events_.get(), path.c_str(), IN_OPEN);
    if (watch < 0) throw os_error("watch", path);
    names_[watch] = layout::inner_path(entry->path);
  }
}

std::string Decoys::alarm() const {
  inotify_event event{};  // That of a watched file has no name after it.
  while (events_ && alarm_.empty() && read(events_.get(), &event, sizeof event) == sizeof event) {
    if ((event.mask & IN_IGNORED) != 0) continue;  // It was only removed.
    const auto name = names_.find(event.wd);
    alarm_ = sformat(
        "a test opened {}, which was left packed as another suite's; run again with "
        "KPACK_UNPACK_ALL=1",
        name != names_.end() ? name->second : "a file");
  }
  return alarm_;
}

}  // namespace kpack
