#include "cache/store.hpp"

#include <linux/magic.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/layout.hpp"
#include "elf/interpreter.hpp"

namespace kpack {
namespace {

// Stamps are whole seconds, since Lustre keeps no finer times. Durable stamps lie between 1993 and
// 2001, and boot stamps between 2001 and 2010. A stamp also depends on the file's content.
// Otherwise a test could `cp -p` one cached file over another of the same size unnoticed.
constexpr time_t first_boot_stamp = 1'000'000'001;
constexpr std::uint64_t stamp_count = std::uint64_t{1} << 28U;

time_t durable_stamp(const Object& object) {
  return first_boot_stamp - 1 - static_cast<time_t>(object.entry->digest.low % stamp_count);
}

time_t boot_stamp(const Object& object, std::uint64_t boot) {
  return first_boot_stamp + static_cast<time_t>((object.entry->digest.low + boot) % stamp_count);
}

constexpr std::int64_t second = 1'000'000'000;

// `file` is open, and is at `path` in the store or about to be.
void set_stamp(const Object& object, const Fd& file, const std::string& path, time_t stamp) {
  if (!object.entry->modified) return file.set_modified(stamp * second);
  Fd::open(stamp_file_of(path), O_WRONLY | O_CREAT).set_modified(stamp * second);
}

Digest digest_of_file(const Fd& file, std::uint64_t size) {
  std::vector<Digest> parts;
  std::string buffer;
  for (std::uint64_t at = 0; at < size || parts.empty(); at += frame_size) {
    buffer.resize(std::min<std::uint64_t>(frame_size, size - at));
    file.read_at(at, std::span(buffer));
    parts.push_back(digest_of(buffer));
  }
  return combine_digests(parts);
}

bool is_in_memory(const std::string& folder) {
  struct statfs volume {};
  return statfs(folder.c_str(), &volume) == 0 &&
         (volume.f_type == TMPFS_MAGIC || volume.f_type == RAMFS_MAGIC);
}

}  // namespace

std::string Object::key() const {
  const std::string more = tail + (entry->modified ? std::to_string(*entry->modified) : "");
  const Digest content = more.empty() ? entry->digest : digest_of(entry->digest.hex() + more);
  return sformat("{}-{:o}-{}", content.hex(), mode, entry->duplicate_index);
}

bool Object::is_writable() const {
  return (mode & 0222U) != 0 ||
         (entry->kind == EntryKind::data && layout::is_per_run(entry->path) && geteuid() == 0);
}

Store::Store(const Cache& cache, const std::string& boot_id, std::string staging)
    : folder_(cache.objects()),
      staging_(std::move(staging)),
      boot_(digest_of(boot_id).low),
      notices_writes_(!is_in_memory(folder_)) {}

std::string Store::path_of(const Object& object) const {
  return join_path(folder_, object.key());
}

std::string stamp_file_of(const std::string& path) {
  return join_path(parent_of(path), "stamp-" + name_of(path));
}

// Returns nothing if the file that has `of_file` is plainly not `object`.
std::optional<time_t> Store::stamp_of(const Object& object, const FileStatus& of_file) const {
  std::optional status = of_file;
  if (status->st_mode != (S_IFREG | object.mode) ||
      static_cast<std::uint64_t>(status->st_size) != object.entry->size + object.tail.size())
    return std::nullopt;
  if (const auto own = object.entry->modified) {
    // A file system may drop the fraction of a second.
    if (modified_at(*status) > *own || modified_at(*status) <= *own - second) return std::nullopt;
    status = link_status_of(stamp_file_of(path_of(object)));
  }
  return status && status->st_mtim.tv_nsec == 0 ? std::optional(status->st_mtime) : std::nullopt;
}

bool Store::is_intact(const Object& object, const std::string& path) const {
  const auto status = link_status_of(path);
  return status && is_intact(object, *status);
}

bool Store::is_intact(const Object& object, const FileStatus& status) const {
  const auto stamp = stamp_of(object, status);
  return stamp == boot_stamp(object, boot_) || stamp == durable_stamp(object);
}

bool Store::has(const Object& object) const {
  return is_intact(object, path_of(object));
}

bool Store::check_again(const Object& object) const {
  const auto status = link_status_of(path_of(object));
  const auto stamp = status ? stamp_of(object, *status) : std::nullopt;
  if (!stamp) return false;
  const bool has_boot_stamp =
      *stamp >= first_boot_stamp && *stamp < first_boot_stamp + time_t{stamp_count};
  const bool may_be_changing = object.is_writable() && status->st_nlink > 1;
  // A program with an appended interpreter no longer has its packed digest, so it is unpacked
  // again.
  if (!has_boot_stamp || may_be_changing || !object.tail.empty()) return false;
  try {
    const Fd file = Fd::open(path_of(object));
    if (digest_of_file(file, object.entry->size) != object.entry->digest) return false;
    file.sync();
    set_stamp(object, file, path_of(object), durable_stamp(object));
    return true;
  } catch (const Error&) {
    return false;
  }
}

void Store::fill(const Bundle& bundle, const std::vector<Object>& objects,
                 const Progress& progress) const {
  std::set<std::string> keys;
  std::vector<const Object*> unverified;
  for (const Object& object : objects) {
    if (!has(object) && keys.insert(object.key()).second) unverified.push_back(&object);
  }
  parallel_for(unverified.size(), [&](std::size_t item, std::size_t /*worker*/) {
    if (check_again(*unverified[item])) unverified[item] = nullptr;
  });
  std::erase(unverified, nullptr);

  std::vector<UnpackJob> jobs;
  std::uint64_t needed = 0;
  for (const Object* object : unverified) {
    jobs.push_back(copy_job(*object, path_of(*object)));
    needed += object->entry->size;
  }
  if (const auto free = free_space(folder_); free && *free < needed) {
    throw Error(sformat("it has {} free, and {} more must be unpacked", human_size(*free),
                        human_size(needed)));
  }
  try {
    unpack(bundle, jobs, progress);
  } catch (const Error& error) {
    if (error.error_number() != ENOSPC && error.error_number() != EDQUOT) throw;
    // A disk quota shows only when it is reached. Remove the new files, so as not to leave it full.
    for (const Object* object : unverified) unlink(path_of(*object).c_str());
    throw;
  }
}

bool Store::link(const Object& object, const std::string& path) const {
  // Even a passing link would change the ctime of a file that another run is using.
  if (object.is_writable() && link_status_of(path_of(object)).value_or(FileStatus{}).st_nlink > 1)
    return false;
  if (::link(path_of(object).c_str(), path.c_str()) != 0) return false;
  if (is_intact(object, path)) {
    if (!object.is_writable()) return true;
    const auto status = link_status_of(path);
    // Check again, as another run may have written and dropped its link since the first check.
    if (status && status->st_nlink == 2 && is_intact(object, path)) return true;
  }
  unlink(path.c_str());
  return false;
}

// The mark is the executable bit of the stamp's file, which bundles of earlier releases ignore.
bool Store::begin_loan(const Object& object) const {
  const Fd stamp = Fd::open(stamp_file_of(path_of(object)), O_WRONLY | O_CREAT);
  if ((stamp.status().st_mode & S_IXUSR) != 0) return false;
  stamp.set_mode(S_IRWXU);
  return true;
}

void Store::end_loan(const Object& object) const {
  chmod(stamp_file_of(path_of(object)).c_str(), S_IRUSR | S_IWUSR);
}

void Store::discard_if_abandoned(const Object& object) const {
  const auto stamp = link_status_of(stamp_file_of(path_of(object)));
  const bool is_lent = stamp && (stamp->st_mode & S_IXUSR) != 0;
  if (is_lent && link_status_of(path_of(object)).value_or(FileStatus{}).st_nlink <= 1)
    discard(object);
}

std::int64_t Store::last_change_of(const Object& object) const {
  const auto status = link_status_of(path_of(object));
  return status ? status->st_ctime * second + status->st_ctim.tv_nsec : 0;
}

void Store::discard(const Object& object) const {
  unlink(path_of(object).c_str());
  unlink(stamp_file_of(path_of(object)).c_str());
}

UnpackJob Store::copy_job(const Object& object, const std::string& path) const {
  // A replacement gets the durable stamp, or two machines would keep replacing each other's copy.
  const bool is_stored = parent_of(path) == folder_;
  const bool durable = link_status_of(path) || (is_stored && link_status_of(stamp_file_of(path)));
  const time_t stamp = durable ? durable_stamp(object) : boot_stamp(object, boot_);
  const auto publish = [object, path, is_stored, durable, stamp](Fd& file) {
    if (!object.tail.empty()) append_interpreter(file, object.tail, object.has_executable_stack);
    file.set_mode(object.mode);
    if (durable) file.sync();
    if (object.entry->modified) file.set_modified(*object.entry->modified);
    if (is_stored || !object.entry->modified) set_stamp(object, file, path, stamp);
    file.close();
    rename_file(file.name(), path);
  };
  return {object.entry, staging_path(), publish};
}

std::string Store::staging_path() const {
  return join_path(staging_, unique_name());
}

}  // namespace kpack
