// The file system in which programs look for their libraries: this machine's, or that of --sysroot.
//
// Every path here can be opened on this machine. Only a path that a program names gets the root as
// a prefix, and a link inside the root is followed as it would be after chroot.
#pragma once

#include <string>

#include "base/text.hpp"
#include "elf/cpu.hpp"

namespace kpack {

class Sysroot {
 public:
  Sysroot() = default;
  // Throws if `folder` is not a folder.
  explicit Sysroot(const std::string& folder);
  // Where a distribution keeps that CPU's glibc, if it is not in this machine's own folders.
  static Sysroot usual_for(const Cpu& cpu);

  // Real, and "" for this machine's.
  [[nodiscard]] const std::string& folder() const { return folder_; }
  [[nodiscard]] bool holds(const std::string& path) const;
  [[nodiscard]] bool has_loader_for(const Cpu& cpu) const;

  // Finds the absolute path `named`, which a program names. A path that the root lacks, such as a
  // build folder, is taken from this machine, unless it lies in a system folder.
  [[nodiscard]] std::string locate(const std::string& named) const;
  // Returns a path that opens, on this machine, the file that `path` leads to inside the root. The
  // file's name is kept if possible. A path outside the root is returned unchanged.
  [[nodiscard]] std::string resolve(const std::string& path) const;
  // Like paths_matching(), with links followed inside the root. Pass each result to resolve().
  [[nodiscard]] Strings matching(const std::string& folder, const std::string& pattern) const;
  // Whether there is a root, and the path leads into this machine's system folders all the same.
  [[nodiscard]] bool shuts_out(const std::string& path) const;
  // Returns `path` without the root's prefix, as a program would name it.
  [[nodiscard]] std::string inner(const std::string& path) const;

 private:
  [[nodiscard]] std::string follow(const std::string& path) const;

  std::string folder_;
};

}  // namespace kpack
