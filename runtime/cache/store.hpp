// The store holds unpacked files, named by their content. A library tree gives those files their
// names, through hard links.
//
// A run must know that a file is still correct without reading it, and unpacking must not wait for
// the disk. The file's modification time, called its stamp, solves both. A new file gets a stamp
// that identifies the boot that wrote it, and any later write changes the stamp. After a power cut
// the boot id differs, so the file is hashed again. If the hash matches, the file is synced and
// gets a durable stamp, which every boot trusts. Machines that share a cache thus check each file
// once, rather than at every start.
//
// The user's files must keep their own times. A write shows in that time just as well, and the
// stamp is then on an empty file beside the stored one.
#pragma once

#include <ctime>
#include <string>
#include <vector>

#include "bundle/unpack.hpp"
#include "cache/places.hpp"

namespace kpack {

// A packed file, in the form in which the cache keeps it.
struct Object {
  const Entry* entry = nullptr;
  mode_t mode = 0;
  std::string tail;  // The bytes that append_interpreter() adds to a dynamic program.
  bool has_executable_stack = false;

  [[nodiscard]] std::string key() const;
  // Returns whether a test could write to the file. Root can write to data of any mode.
  [[nodiscard]] bool is_writable() const;
};

class Store {
 public:
  // `staging` is a folder in the cache that only the caller uses.
  Store(const Cache& cache, const std::string& boot_id, std::string staging);

  // Returns whether the file at `path` can be trusted to be `object`, by its size, mode and stamp.
  [[nodiscard]] bool is_intact(const Object& object, const std::string& path) const;
  // The same, given the file's status.
  [[nodiscard]] bool is_intact(const Object& object, const FileStatus& status) const;
  [[nodiscard]] bool has(const Object& object) const;

  // Returns whether every write changes a file's stamp. On tmpfs, a write through mmap may not.
  [[nodiscard]] bool notices_writes() const { return notices_writes_; }

  // Ensures that the store has `objects`, by verifying files again or unpacking them from `bundle`.
  void fill(const Bundle& bundle, const std::vector<Object>& objects,
            const Progress& progress) const;

  // Creates `path` as a hard link to `object`, and returns whether that worked. A writable object
  // has only one such link at a time, so that no test sees what another test wrote.
  [[nodiscard]] bool link(const Object& object, const std::string& path) const;

  // That one link is a loan. A test may write to the file and put its time back, and only the end
  // of that run can notice. So a loan is marked on disk, and a file whose loan never ended, as
  // after a kill, is not trusted again. This returns false for such a file.
  [[nodiscard]] bool begin_loan(const Object& object) const;
  void end_loan(const Object& object) const;
  // Discards `object` if it is still marked as lent, although no run has it.
  void discard_if_abandoned(const Object& object) const;

  // Returns the ctime of `object` in nanoseconds, or 0.
  [[nodiscard]] std::int64_t last_change_of(const Object& object) const;
  void discard(const Object& object) const;

  // Returns a job that unpacks a copy of `object` to `path`, replacing any file there.
  [[nodiscard]] UnpackJob copy_job(const Object& object, const std::string& path) const;

  // Returns an unused path, from which a file can be renamed into the cache.
  [[nodiscard]] std::string staging_path() const;

 private:
  [[nodiscard]] std::string path_of(const Object& object) const;
  [[nodiscard]] std::optional<time_t> stamp_of(const Object& object,
                                               const FileStatus& of_file) const;
  [[nodiscard]] bool check_again(const Object& object) const;

  std::string folder_;
  std::string staging_;
  std::uint64_t boot_;
  bool notices_writes_;
};

// Returns the file that bears the stamp of the store's file `path`, if that keeps its own time.
std::string stamp_file_of(const std::string& path);

}  // namespace kpack
