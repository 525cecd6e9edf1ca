#include "cache/written_files.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/bytes.hpp"
#include "base/files.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"

namespace kpack {
namespace {

// Closing an inotify descriptor takes about as long as examining this many paths.
constexpr std::size_t paths_before_watching = 20'000;
constexpr std::uint32_t arrivals = IN_CREATE | IN_MOVED_TO;
constexpr std::uint32_t all_changes =
    arrivals | IN_DELETE | IN_MOVED_FROM | IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE;

constexpr std::array python_caches{"/__pycache__", "/.pytest_cache"};

bool is_cache_of_python(const std::string& entry) {
  return std::ranges::any_of(python_caches, [&](auto name) { return entry.ends_with(name); });
}

}  // namespace

FileClock::FileClock(const std::string& folder) : file_(Fd::open(folder, O_RDONLY | O_DIRECTORY)) {}

// Since Linux 6.13, a file whose times have been read gets a time that is finer than the clock's
// step, and no later write gets an earlier time.
std::int64_t FileClock::now() const {
  FileStatus status{};
  futimens(file_.get(), nullptr);
  fstat(file_.get(), &status);
  return changed_at(status);
}

std::int64_t changed_at(const FileStatus& status) {
  return status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec;
}

bool is_placeholder(const FileStatus& status) {
  return S_ISREG(status.st_mode) && (status.st_mode & S_ISVTX) != 0;
}

bool is_same_version(const FileStatus& one, const FileStatus& other) {
  return one.st_ino == other.st_ino && one.st_size == other.st_size &&
         changed_at(one) == changed_at(other) && modified_at(one) == modified_at(other);
}

WrittenFiles::WrittenFiles(std::string run_folder, Strings tops, Strings skipped,
                           const Index& index, std::int64_t unpacked_at)
    : run_folder_(std::move(run_folder)),
      tops_(std::move(tops)),
      skipped_(std::move(skipped)),
      unpacked_at_(unpacked_at) {
  for (const Entry& entry : index.entries) {
    if (layout::is_per_run(entry.path)) packed_.emplace(entry.path, &entry);
  }
}

std::string WrittenFiles::path_of(const std::string& entry) const {
  return entry.starts_with('/') ? entry : join_path(run_folder_, entry);
}

std::vector<WrittenFile> WrittenFiles::look() {
  if (!notices_ && examined_ > paths_before_watching) {
    notices_ = Fd(inotify_init1(IN_NONBLOCK | IN_CLOEXEC), "inotify");
    return look_everywhere();
  }
  std::map<std::string, Depth> paths;
  if (!notices_ || !read_notices(paths)) return look_everywhere();
  for (const auto& folder : std::exchange(unwatched_, {})) paths[folder] = Depth::below;
  std::string walked;
  for (const auto& [entry, depth] : paths) {
    if (!walked.empty() && is_within(entry, walked)) continue;
    examine(entry, depth);
    if (depth == Depth::below) walked = entry;
  }
  return std::exchange(found_, {});
}

std::vector<WrittenFile> WrittenFiles::look_everywhere() {
  for (const auto& top : tops_) examine(top, Depth::below);
  return std::exchange(found_, {});
}

// Adds the paths that inotify has named. Returns false if notices were lost.
bool WrittenFiles::read_notices(std::map<std::string, Depth>& paths) const {
  bool is_complete = true;
  std::array<char, 16384> buffer{};
  for (ssize_t got = 0; (got = read(notices_.get(), buffer.data(), buffer.size())) > 0;) {
    const ByteView bytes({buffer.data(), static_cast<std::size_t>(got)});
    for (std::uint64_t at = 0; at < bytes.size();) {
      const auto notice = bytes.read<inotify_event>(at);
      const std::string_view name = notice.len > 0 ? bytes.c_string(at + sizeof notice) : "";
      at += sizeof notice + notice.len;
      is_complete &= (notice.mask & IN_Q_OVERFLOW) == 0;
      const auto folder = watched_.find(notice.wd);
      if (folder == watched_.end()) continue;
      paths.emplace(folder->second, Depth::alone);
      Depth& depth = paths[name.empty() ? folder->second : join_path(folder->second, name)];
      // IN_IGNORED says that the folder is gone. Another may have taken its name.
      if ((notice.mask & (arrivals | IN_IGNORED)) != 0) depth = Depth::below;
    }
  }
  return is_complete;
}

void WrittenFiles::examine(const std::string& entry, Depth depth) {
  ++examined_;
  const auto status = link_status_of(path_of(entry));
  if (!status || is_cache_of_python(entry) || contains(skipped_, entry)) return;
  const bool is_written = !is_untouched(entry, *status);
  if (is_written && !has_only_gained_a_cache(entry, *status))
    last_change_ = std::max(last_change_, changed_at(*status));
  if (S_ISDIR(status->st_mode)) {
    if (depth == Depth::below) list(entry);
  } else if (is_written && !is_same_version(std::exchange(seen_[entry], *status), *status)) {
    found_.push_back({entry, *status});
  }
}

// Python changes a folder by making its cache there. Any other new file shows by its own time.
bool WrittenFiles::has_only_gained_a_cache(const std::string& entry,
                                           const FileStatus& status) const {
  const auto has_cache = [&](const char* name) { return is_folder(path_of(entry) + name); };
  return S_ISDIR(status.st_mode) && (packed_.contains(entry) || entry == layout::root) &&
         std::ranges::any_of(python_caches, has_cache) && has_all_packed_files(entry);
}

// The watch comes before the listing, so that no new file escapes both.
void WrittenFiles::list(const std::string& folder) {
  const std::string path = path_of(folder);
  if (notices_) {
    const int number = inotify_add_watch(notices_.get(), path.c_str(), all_changes | IN_ONLYDIR);
    number >= 0 ? void(watched_[number] = folder) : void(unwatched_.insert(folder));
  }
  if (access(path.c_str(), R_OK | X_OK) != 0) {
    const int reason = errno;
    if (seen_.try_emplace(folder).second) found_.push_back({folder, {}, reason});
    return;
  }
  for (const auto& name : try_list_folder(path)) examine(join_path(folder, name), Depth::below);
}

// A file with the very time of `unpacked_at_` may be kpack's or a test's, so its other facts
// decide.
bool WrittenFiles::is_untouched(const std::string& entry, const FileStatus& status) const {
  const std::int64_t changed = changed_at(status);
  if (changed < unpacked_at_ || is_placeholder(status)) return true;
  const bool is_tie = changed == unpacked_at_;
  if (!is_tie && (!S_ISREG(status.st_mode) || status.st_nlink == 1)) return false;

  const auto packed = packed_.find(entry);
  if (!S_ISREG(status.st_mode)) {
    const bool is_ours = packed != packed_.end() || (status.st_mode & S_ISVTX) != 0 ||
                         is_within(entry, layout::above) || contains(tops_, entry) ||
                         entry == layout::compile_cache || entry == layout::left_out_modules;
    return is_ours && has_all_packed_files(entry);
  }
  if (packed == packed_.end()) return false;
  const Entry& file = *packed->second;
  if (!file.modified) return modified_at(status) <= unpacked_at_;
  // A file system may drop the fraction of a second, and a program has grown by its plan.
  const bool has_packed_time =
      modified_at(status) == *file.modified ||
      modified_at(status) == *file.modified / 1'000'000'000 * 1'000'000'000;
  return has_packed_time &&
         (file.kind == EntryKind::program || std::cmp_equal(status.st_size, file.size));
}

bool WrittenFiles::has_all_packed_files(const std::string& folder) const {
  const std::string prefix = folder + "/";
  for (auto each = packed_.lower_bound(prefix);
       each != packed_.end() && each->first.starts_with(prefix); ++each) {
    const bool is_child = each->first.find('/', prefix.size()) == std::string_view::npos;
    if (is_child && !link_status_of(path_of(each->second->path))) return false;
  }
  return true;
}

}  // namespace kpack
