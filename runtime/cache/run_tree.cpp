#include "cache/run_tree.hpp"

#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <span>
#include <thread>

#include "base/bytes.hpp"
#include "base/files.hpp"
#include "base/path.hpp"
#include "cache/run_entries.hpp"
#include "cache/written_files.hpp"

namespace kpack {
namespace {

// The file holds a SealsHead, and then the seals. Damage to it can only make a seal invalid.
constexpr const char* seals_name = "seals";
struct SealsHead {
  std::uint64_t bytes_in_tree;
  Digest top_seal;
};

constexpr const char* trial_name = "mapped";
constexpr Digest no_seal;

bool comes_before(const Digest& left, const Digest& right) {
  return std::pair(left.low, left.high) < std::pair(right.low, right.high);
}

// Returns the flags of chattr(1) that the folder `path` has, and the names and values of its
// extended attributes, such as a default ACL.
std::string attributes_of(const std::string& path) {
  const Fd folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), "");
  int flags = 0;
  ioctl(folder.get(), FS_IOC_GETFLAGS, &flags);
  // The file system sets these flags by itself, as the folder grows.
  std::string all(bytes_of(flags & ~(FS_INDEX_FL | FS_EXTENT_FL | FS_INLINE_DATA_FL)));
  const ssize_t size = flistxattr(folder.get(), nullptr, 0);
  if (size <= 0) return all;
  std::string names(static_cast<std::size_t>(size), '\0');
  flistxattr(folder.get(), names.data(), names.size());
  all += names;
  for (const char* name = names.c_str(); *name != '\0'; name += std::strlen(name) + 1) {
    std::array<char, 4096> value{};
    const ssize_t got = fgetxattr(folder.get(), name, value.data(), value.size());
    all.append(value.data(), static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
  }
  return all;
}

std::string read_seals_in(const std::string& folder) {
  const std::string path = join_path(folder, seals_name);
  return is_file(path) ? read_file(path) : "";
}

void remove_or_throw(const std::string& path) {
  remove_tree(path);
  if (link_status_of(path)) throw Error("cannot remove " + path + ", which a test has left");
}

// A write within the same step of the clock would leave a ctime unchanged. So this waits briefly
// for the file system's clock to pass `time`, and returns the clock's reading.
std::int64_t wait_until_after(std::int64_t time, const FileClock& clock) {
  constexpr int most_milliseconds = 20;  // Linux's clock has steps of 1 to 10 ms.
  std::int64_t now = clock.now();
  for (int waited = 0; waited < most_milliseconds && (now = clock.now()) <= time; ++waited)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return now;
}

// Returns whether the ctime of the file `path` shows a write through mmap. On tmpfs it does not if
// the page was read first, and a sandbox or a FUSE file system may not report the write at all.
bool shows_mapped_writes(const std::string& path) {
  Fd file = Fd::open(path, O_RDWR);
  const std::int64_t before = changed_at(file.status());
  void* page = mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (page == MAP_FAILED) return false;
  auto* byte = static_cast<volatile char*>(page);
  *byte = static_cast<char>(*byte + 1);
  munmap(page, 1);
  file.close();
  return changed_at(link_status_of(path).value_or(FileStatus{})) > before;
}

}  // namespace

RunTree::RunTree(std::string folder, std::vector<const Entry*> entries, const std::string& boot_id)
    : folder_(std::move(folder)), entries_(std::move(entries)) {
  const mode_t mask = umask(0077);
  umask(mask);
  std::string facts = boot_id;
  for (const unsigned number : {mask, geteuid(), getegid()}) append(facts, number);
  circumstances_ = digest_of(facts);
  read_seals();
  tidy();
  // A folder's time is that of the run, as it would be in a new tree.
  for (const TreeSurvey::Folder& kept : survey_.folders()) {
    if (kept.place == TreeSurvey::top || seals_[kept.place] == no_seal) continue;
    const std::string path = join_path(folder_, survey_.path_of(kept));
    utimensat(AT_FDCWD, path.c_str(), nullptr, AT_SYMLINK_NOFOLLOW);
  }
  // Only a tree that has passed this trial is ever saved, so a spare tree needs no trial.
  if (is_new_) Fd::open(join_path(folder_, trial_name), O_WRONLY | O_CREAT | O_EXCL).write("?");
}

void RunTree::read_seals() {
  const std::string bytes = read_seals_in(folder_);
  if (bytes.size() < sizeof(SealsHead)) return;
  is_new_ = false;
  top_seal_ = ByteView(bytes).read<SealsHead>(0).top_seal;
  seals_.resize((bytes.size() - sizeof(SealsHead)) / sizeof(Digest));
  std::ranges::copy_n(bytes.data() + sizeof(SealsHead),
                      static_cast<std::ptrdiff_t>(std::span(seals_).size_bytes()),
                      reinterpret_cast<char*>(seals_.data()));
}

// A folder's ctime changes with the names in the folder, which the survey checks. So a folder's
// seal has its other properties instead. Its device tells the folder from one that is mounted over
// it.
Digest RunTree::seal_of(const Entry& entry, const FileStatus& status) const {
  const bool is_folder = S_ISDIR(status.st_mode);
  const auto wide = [](auto number) { return static_cast<std::uint64_t>(number); };
  const Digest path = digest_of(entry.path);
  const Digest content = is_folder ? digest_of(attributes_of(join_path(folder_, entry.path)))
                         : entry.kind == EntryKind::link ? digest_of(entry.target)
                                                         : entry.digest;
  const std::array facts{circumstances_.low,
                         circumstances_.high,
                         path.low,
                         path.high,
                         content.low,
                         content.high,
                         wide(entry.kind),
                         wide(entry.mode),
                         entry.size,
                         wide(entry.modified.value_or(0)),
                         wide(status.st_ino),
                         wide(status.st_mode),
                         wide(status.st_uid),
                         wide(status.st_gid),
                         is_folder ? wide(status.st_dev) : wide(changed_at(status)),
                         is_folder ? 0 : wide(modified_at(status)),
                         is_folder ? 0 : wide(status.st_size)};
  return digest_of(bytes_of(facts));
}

Digest RunTree::seal_of_top() const {
  return seal_of({.kind = EntryKind::folder}, link_status_of(folder_).value_or(FileStatus{}));
}

Strings RunTree::strays_in(const TreeSurvey::Folder& folder) const {
  Strings strays = survey_.strays_in(folder_, folder);
  if (!is_new_) std::erase(strays, join_path(folder_, seals_name));
  return strays;
}

void RunTree::tidy() {
  std::vector<Digest> found(entries_.size());
  const std::vector<bool> has_strays =
      survey_.look(folder_, [&](std::size_t place, const FileStatus& status) {
        found[place] = seal_of(*entries_[place], status);
      });

  // The seals of another bundle's tree are in another order.
  std::vector<Digest> sorted;
  const auto is_sealed = [&](std::size_t place) {
    if (place < seals_.size() && seals_[place] == found[place]) return true;
    if (sorted.empty()) std::ranges::sort(sorted = seals_, comes_before);
    return std::ranges::binary_search(sorted, found[place], comes_before);
  };
  // Nothing is removed within a folder that lacks its seal, as that may be a link to anywhere.
  for (std::size_t number = 0; number < has_strays.size(); ++number) {
    const TreeSurvey::Folder& folder = survey_.folders()[number];
    const bool is_there = folder.place == TreeSurvey::top || found[folder.place] != no_seal;
    for (const std::size_t place : folder.children) {
      if (found[place] == no_seal || (is_there && is_sealed(place))) continue;
      if (is_there) remove_or_throw(join_path(folder_, entries_[place]->path));
      found[place] = no_seal;
    }
    if (is_there && has_strays[number]) std::ranges::for_each(strays_in(folder), remove_or_throw);
  }
  seals_ = std::move(found);
}

std::vector<const Entry*> RunTree::missing() const {
  std::vector<const Entry*> missing;
  for (std::size_t place = 0; place < entries_.size(); ++place) {
    if (seals_[place] == no_seal) missing.push_back(entries_[place]);
  }
  return missing;
}

void RunTree::seal() {
  if (is_new_) top_seal_ = seal_of_top();
  const std::string trial = join_path(folder_, trial_name);
  std::int64_t newest = is_new_ ? changed_at(Fd::open(trial).status()) : 0;
  std::vector<std::pair<std::size_t, std::int64_t>> files;  // Their places, and their ctimes.
  for (std::size_t place = 0; place < entries_.size(); ++place) {
    if (seals_[place] != no_seal) continue;
    const auto status = link_status_of(join_path(folder_, entries_[place]->path));
    if (status) seals_[place] = seal_of(*entries_[place], *status);
    if (status && !S_ISDIR(status->st_mode))
      newest = std::max(newest, files.emplace_back(place, changed_at(*status)).second);
  }
  if (newest > 0) {
    const std::int64_t now = wait_until_after(newest, FileClock(folder_));
    for (const auto& [place, changed] : files) {
      if (changed >= now) seals_[place] = no_seal;
    }
  }
  is_reusable_ = !is_new_ || shows_mapped_writes(trial);
}

std::uint64_t RunTree::size() const {
  std::uint64_t bytes = 0;
  for (const Entry* entry : entries_) bytes += is_placeholder(*entry) ? 0 : entry->size;
  return bytes;
}

bool RunTree::save() {
  if (!is_reusable_ || seal_of_top() != top_seal_) return false;
  tidy();
  const SealsHead head{size(), top_seal_};
  std::string bytes(bytes_of(head));
  bytes.append(reinterpret_cast<const char*>(seals_.data()), std::span(seals_).size_bytes());
  if (bytes == read_seals_in(folder_)) return true;
  remove_tree(join_path(folder_, seals_name));
  Fd file = Fd::open(join_path(folder_, seals_name), O_WRONLY | O_CREAT | O_EXCL);
  file.write(bytes);
  file.close();
  return true;
}

std::uint64_t RunTree::size_of_saved(const std::string& folder) {
  const Fd file(open(join_path(folder, seals_name).c_str(), O_RDONLY | O_CLOEXEC), seals_name);
  SealsHead head{};
  return read(file.get(), &head, sizeof head) == sizeof head ? head.bytes_in_tree : 0;
}

}  // namespace kpack
