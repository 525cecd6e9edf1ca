// The file system in which programs look for their libraries: this machine's, or that of --sysroot.
//
// Paths stay those by which we can open the files. Only what a program names has the root put
// before it, and a link in the root is followed as it would be there.
#pragma once

#include <string>

#include "base/text.hpp"
#include "elf/cpu.hpp"

namespace kpack {

class Sysroot {
 public:
  Sysroot() = default;
  // Throws Error if it is no folder.
  explicit Sysroot(const std::string& folder);
  // Where a distribution keeps that CPU's glibc, if it is not in this machine's own folders.
  static Sysroot usual_for(const Cpu& cpu);

  // Real, and "" for this machine's.
  [[nodiscard]] const std::string& folder() const { return folder_; }
  [[nodiscard]] bool holds(const std::string& path) const;
  [[nodiscard]] bool has_loader_for(const Cpu& cpu) const;

  // For an absolute path that a program names. One that the root lacks, such as a build folder,
  // is this machine's, unless it lies in a system folder.
  [[nodiscard]] std::string locate(const std::string& named) const;
  // A path that leads here to the file to which `path` leads in the root. It keeps its last name if
  // it can. Any path outside the root stays as it is.
  [[nodiscard]] std::string resolve(const std::string& path) const;
  // As paths_matching. Each is still to be resolved.
  [[nodiscard]] Strings matching(const std::string& folder, const std::string& pattern) const;
  // Whether there is a root, and the path leads into this machine's system folders all the same.
  [[nodiscard]] bool shuts_out(const std::string& path) const;
  // As a program would name it.
  [[nodiscard]] std::string inner(const std::string& path) const;

 private:
  [[nodiscard]] std::string follow(const std::string& path) const;

  std::string folder_;
};

}  // namespace kpack
