#include "cache/kept_folder.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <utility>

#include "base/digest.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/sparse.hpp"
#include "base/user_input.hpp"

namespace kpack {
namespace {

const std::string name_prefix = "kpack-kept-";
const std::string lock_suffix = ".lock";
constexpr time_t day = time_t{24} * 3600;
constexpr std::uint64_t most_spare = 1'000'000'000;

// A copy was declined. The message completes "NAME was not kept".
struct Declined : Error {
  using Error::Error;
};

// The time is in UTC, since a static program cannot rely on the host's time zones.
std::string new_folder_name() {
  const time_t now = std::time(nullptr);
  tm parts{};
  gmtime_r(&now, &parts);
  return sformat("{}{}{:02}{:02}-{:02}{:02}{:02}-{}", name_prefix, parts.tm_year + 1900,
                 parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec,
                 unique_name().substr(0, 8));
}

// Returns `title` as one name that is safe in a path and in a shell.
std::string folder_name_for(const std::string& title) {
  constexpr std::size_t longest = 120;
  std::string name = replace_all(title, "::", ".");
  for (char& c : name) {
    if (std::isalnum(static_cast<unsigned char>(c)) == 0 && !contains("._-+", {&c, 1})) c = '_';
  }
  if (name.empty() || name[0] == '.' || name[0] == '-') name.insert(0, "_");
  if (name.size() <= longest) return name;
  return sformat("{}-{}", name.substr(0, longest), digest_of(title).hex().substr(0, 8));
}

// Returns `path` for the number 1, and else "PATH-2" or, to keep a file's type, "STEM-2.SUFFIX".
std::string numbered(const std::string& path, std::size_t number, bool keeps_suffix) {
  if (number == 1) return path;
  const std::size_t dot = path.rfind('.');
  const bool has_suffix = keeps_suffix && dot != std::string::npos && dot > path.rfind('/') + 1;
  return std::string(path).insert(has_suffix ? dot : path.size(), sformat("-{}", number));
}

std::uint64_t bytes_below(const std::string& path) {
  const auto status = link_status_of(path);
  if (!status) return 0;
  if (!S_ISDIR(status->st_mode)) return room_for_copy(*status);
  std::uint64_t bytes = 0;
  for (const auto& name : try_list_folder(path)) bytes += bytes_below(join_path(path, name));
  return bytes;
}

bool remove_unless_in_use(const std::string& folder) {
  const std::string lock = folder + lock_suffix;
  if (link_status_of(lock) && !FileLock::try_exclusive(lock)) return false;
  remove_tree(folder);
  unlink(lock.c_str());
  return true;
}

// A copy lies in new folders, so the copy's own mode must keep out whom the folders in its `name`
// kept out. Returns the permissions that the folders above `source` leave.
mode_t access_through_folders(std::string source, std::string name) {
  mode_t allowed = 0777U;
  while (!(name = parent_of(name)).empty()) {
    const mode_t mode = status_of(source = parent_of(source)).value_or(FileStatus{}).st_mode;
    if ((mode & S_IXGRP) == 0) allowed &= ~mode_t{S_IRWXG};
    if ((mode & S_IXOTH) == 0) allowed &= ~mode_t{S_IRWXO};
  }
  return allowed;
}

}  // namespace

KeepLimits keep_limits(const Environment& environment) {
  KeepLimits limits;
  if (const auto text = environment.get("KPACK_KEEP_SIZE")) {
    const auto size = parse_size(*text);
    if (!size) {
      throw usage_error(sformat("KPACK_KEEP_SIZE is {}, which is no size", shell_quote(*text)),
                        "give a number with its unit, such as 50GB or 500MiB");
    }
    limits.bytes = *size;
  }
  if (const auto text = environment.get("KPACK_KEEP_DAYS")) {
    const auto days = whole_number(trim(*text));
    if (!days) {
      throw usage_error(sformat("KPACK_KEEP_DAYS cannot be {}", shell_quote(*text)),
                        "give a whole number of days, such as 30");
    }
    limits.days = *days;
  }
  return limits;
}

std::string kept_folders_of(const Cache& cache) {
  return cache.is_shared ? join_path(cache.path, "kept") : parent_of(parent_of(cache.path));
}

std::vector<KeptRun> kept_runs_in(const std::string& parent) {
  std::vector<KeptRun> runs;
  for (const auto& path : paths_matching(parent, name_prefix + "[0-9]*-*-????????")) {
    const auto status = link_status_of(path);
    if (status && S_ISDIR(status->st_mode) && status->st_uid == geteuid())
      runs.push_back({path, modified_at(*status), bytes_below(path)});
  }
  std::ranges::stable_sort(runs, {}, &KeptRun::ended);
  return runs;
}

Strings prune_kept_runs(const std::string& parent, KeepLimits limits, const std::string& own) {
  const std::vector<KeptRun> runs = kept_runs_in(parent);
  std::uint64_t total = 0;
  for (const KeptRun& run : runs) total += run.bytes;
  Strings too_old;
  Strings too_much;
  for (const KeptRun& run : runs) {
    const time_t age = std::max<time_t>(std::time(nullptr) - run.ended / 1'000'000'000, 0);
    const bool is_old = std::cmp_greater_equal(age / day, limits.days);
    const bool may_stay = run.path == own || (!is_old && total <= limits.bytes);
    if (may_stay || !remove_unless_in_use(run.path)) continue;
    total -= run.bytes;
    (is_old ? too_old : too_much).push_back(name_of(run.path));
  }
  Strings warnings;
  const auto warn = [&](const Strings& names, const std::string& why) {
    if (names.empty()) return;
    warnings.push_back(sformat("the kept files of {} ({}) were removed from {}, {}",
                               count_of(names.size(), "earlier run"), some_of(names, 2), parent,
                               why));
  };
  warn(too_old, sformat("at the {}-day limit; raise that with KPACK_KEEP_DAYS", limits.days));
  warn(too_much,
       sformat("to stay within {}; raise that with KPACK_KEEP_SIZE", human_size(limits.bytes)));
  return warnings;
}

KeptFolder::KeptFolder(std::string parent, const std::optional<std::string>& chosen,
                       KeepLimits limits)
    : parent_(chosen ? "" : std::move(parent)), path_(chosen.value_or("")), limits_(limits) {}

void KeptFolder::make() {
  if (is_made_) return;
  if (parent_.empty()) {
    make_folders(path_);
  } else {
    make_folder(parent_, S_IRWXU);
    path_ = join_path(parent_, new_folder_name());
    lock_ = FileLock::try_exclusive(path_ + lock_suffix).value_or(FileLock());
    // Others can make files in a temporary folder, so a folder that exists will not do.
    if (mkdir(path_.c_str(), S_IRWXU) != 0) {
      const int reason = errno;
      unlink((path_ + lock_suffix).c_str());
      throw os_error("make the folder", path_, reason);
    }
  }
  spare_ = std::min(most_spare, free_space(path_).value_or(0) / 2);
  is_made_ = true;
}

// Large files leave a tenth of the limit to the small files of later failures. The disk is never
// filled, since later tests and the reports need room.
void KeptFolder::check_room(std::uint64_t bytes) const {
  const bool is_large = bytes > limits_.bytes / 100;
  if (limits_.bytes == 0 || bytes_ + bytes > limits_.bytes - (is_large ? limits_.bytes / 10 : 0)) {
    throw Declined(sformat("since kept files are limited to {}; raise that with KPACK_KEEP_SIZE",
                           human_size(limits_.bytes)));
  }
  if (is_made_ && free_space(path_).value_or(UINT64_MAX) < bytes + spare_)
    throw Declined("since the disk is nearly full; choose another with --output-dir");
}

std::string KeptFolder::claim_shelf(const std::string& title) {
  const std::string wanted = join_path(path_, folder_name_for(title));
  for (std::size_t& number = copies_[wanted];;) {
    std::string path = numbered(wanted, ++number, false);
    if (mkdir(path.c_str(), 0777) == 0) return path;
    if (errno != EEXIST) throw os_error("make the folder", path);
  }
}

Fd KeptFolder::create(const std::string& path, mode_t mode) {
  make_folders(parent_of(path));
  for (std::size_t& number = copies_[path];;) {
    const std::string name = numbered(path, ++number, true);
    if (!link_status_of(name)) return Fd::open(name, O_WRONLY | O_CREAT | O_EXCL, mode);
  }
}

std::string KeptFolder::copy(const std::string& source, Shelf& shelf, const std::string& name,
                             const Pause& pause) {
  const auto go_on = [&] {
    if (!pause()) throw Declined("since the run was told to stop");
  };
  go_on();
  // A running test may have put a link or a FIFO in the file's place.
  const Fd original = Fd::open(source, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  const FileStatus status = original.status();
  if (!S_ISREG(status.st_mode)) throw os_error("read", source, EINVAL);
  const std::uint64_t expected = room_for_copy(status);
  check_room(expected);
  make();
  check_room(expected);
  if (shelf.path.empty()) shelf.path = claim_shelf(shelf.title);
  const mode_t mode = status.st_mode & access_through_folders(source, name);
  Fd file = create(join_path(shelf.path, name), mode | S_IRUSR | S_IWUSR);
  std::string path = file.name();
  std::uint64_t written = 0;
  try {
    copy_sparse(original, file, [&](std::uint64_t so_far) {
      // A file system that compresses may report far fewer blocks than the copy needs.
      if ((written = so_far) > expected) check_room(written);
      go_on();
    });
    file.set_modified(modified_at(status));
    file.close();
  } catch (const Error&) {
    unlink(path.c_str());
    throw;
  }
  ++count_;
  bytes_ += std::max(expected, written);
  return path;
}

std::optional<std::string> KeptFolder::add(const std::string& source, Shelf& shelf,
                                           const std::string& name, const Pause& pause) {
  try {
    return copy(source, shelf, name, pause);
  } catch (const Declined& reason) {
    const std::uint64_t bytes = room_for_copy(status_of(source).value_or(FileStatus{}));
    note_loss(sformat("{} ({})", name, human_size(bytes)), reason.what());
  } catch (const Error& error) {
    // The system's reason, without the file's path, lets one warning stand for many files.
    const int number = error.error_number();
    note_loss(name, sformat("since copying to {} failed: {}", parent_.empty() ? path_ : parent_,
                            number != 0 ? std::strerror(number) : error.what()));
  }
  return std::nullopt;
}

void KeptFolder::note_loss(const std::string& name, const std::string& why) {
  losses_[why].push_back(name);
}

Strings KeptFolder::close() {
  Strings warnings;
  for (const auto& [why, names] : losses_) {
    warnings.push_back(
        sformat("{} {} not kept, {}", some_of(names), names.size() == 1 ? "was" : "were", why));
  }
  if (!is_made_ || parent_.empty()) return warnings;
  if (count_ == 0) remove_tree(path_);
  utimensat(AT_FDCWD, path_.c_str(), nullptr, 0);
  for (auto& warning : prune_kept_runs(parent_, limits_, path_))
    warnings.push_back(std::move(warning));
  unlink((path_ + lock_suffix).c_str());
  return warnings;
}

}  // namespace kpack
