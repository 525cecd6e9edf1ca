// A core names its files by their paths on the target, which lie in that machine's cache. This
// class unpacks those files from the bundle, and links each of the target's paths to its file under
// a new folder, which gdb gets as its sysroot. gdb can then find no library of this machine.
#pragma once

#include <map>
#include <set>
#include <string>

#include "bundle/bundle.hpp"
#include "elf/core_file.hpp"

namespace kpack {

class CoreRoot {
 public:
  // Fills the empty `folder`. Throws if the core is not of one of the bundle's programs.
  CoreRoot(const Bundle& bundle, const CoreFile& core, std::string folder);

  // Returns where the entry is unpacked.
  [[nodiscard]] std::string path_of(const std::string& entry) const;
  [[nodiscard]] std::string program() const { return path_of(program_->path); }
  [[nodiscard]] std::string sysroot() const;
  // The folder in which gdb must be to find the libraries that were opened by a relative path.
  [[nodiscard]] std::string working_folder() const;

  // The target's paths of the loaded libraries that are not from the bundle.
  [[nodiscard]] const std::set<std::string>& missing() const { return missing_; }
  // The packed files that could not be told from another build of the same file.
  [[nodiscard]] const std::set<std::string>& unchecked() const { return unchecked_; }

 private:
  void find_entries();
  void unpack_files() const;
  void check_builds();
  void link(const std::string& target_path, const Entry& entry) const;

  const Bundle& bundle_;
  const CoreFile& core_;
  std::string folder_;
  const Entry* program_ = nullptr;
  std::map<std::string, const Entry*> mapped_;  // By the path on the target.
  std::set<std::string> missing_;
  std::set<std::string> unchecked_;
};

}  // namespace kpack
