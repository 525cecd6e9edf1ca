// Unpacked files, named by their content.
//
// A start must know that a file is still right without reading it, and unpacking must not wait for
// the disk. A file's modification time, its stamp, settles both. A file gets the stamp of the boot
// that wrote it, and any write changes that. After a power cut the boot is another, and so the
// file is hashed again. If it is right, it is synced and gets the stamp that every boot trusts.
// Machines that share a cache thus check each file once, and not at every start.
#pragma once

#include <ctime>
#include <string>
#include <vector>

#include "bundle/bundle.hpp"
#include "bundle/progress.hpp"
#include "bundle/unpack.hpp"
#include "cache/places.hpp"

namespace kpack {

// A packed file, in the form in which the cache keeps it.
struct Object {
  const Entry* entry = nullptr;
  mode_t mode = 0;
  std::string tail;  // For a dynamic program, what append_interpreter() adds.

  [[nodiscard]] std::string key() const;
  // By a test. No mode keeps root from writing to its data.
  [[nodiscard]] bool is_writable() const;
};

class Store {
 public:
  // `staging` is a folder of the caller's own, in the cache.
  Store(const Cache& cache, const std::string& boot_id, std::string staging);

  // Whether the file at the path can be trusted to be the object, going by size, mode and stamp.
  [[nodiscard]] bool is_intact(const Object& object, const std::string& path) const;
  [[nodiscard]] bool has(const Object& object) const;

  // On tmpfs, a write through mmap can leave the stamp as it was.
  [[nodiscard]] bool notices_writes() const { return notices_writes_; }

  // Makes sure that the store has these, by checking again or unpacking what it must.
  void fill(const Bundle& bundle, const std::vector<Object>& objects,
            const Progress& progress) const;

  // Gives the object another name, and says whether that worked. A writable object is lent to one
  // name at a time, so that no test sees what another wrote.
  [[nodiscard]] bool link(const Object& object, const std::string& path) const;

  // A job that puts a copy of the object at the path, in place of what is there.
  [[nodiscard]] UnpackJob copy_job(const Object& object, const std::string& path) const;

  // A new name, from which a file can be renamed into the cache.
  [[nodiscard]] std::string staging_path() const;

 private:
  [[nodiscard]] std::string path_of(const Object& object) const;
  [[nodiscard]] bool check_again(const Object& object) const;

  std::string folder_;
  std::string staging_;
  std::uint64_t boot_;
  bool notices_writes_;
};

}  // namespace kpack
