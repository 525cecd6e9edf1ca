// Finds a library as ld.so would. The order is that of _dl_map_object in glibc's elf/dl-load.c.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/text.hpp"
#include "model/elf_file.hpp"

namespace kpack {

// A program or library in a process that we only imagine.
struct Loaded {
  const ElfFile* elf = nullptr;
  std::string origin;              // $ORIGIN.
  const Loaded* parent = nullptr;  // What made it load. Null for the program.
  std::string entry;               // Its path in the bundle.
  bool is_opened = false;          // By dlopen, and not for a DT_NEEDED.

  [[nodiscard]] const Loaded& program() const {
    return parent != nullptr ? parent->program() : *this;
  }
};

class LibrarySearch {
 public:
  // `folders` are searched just before LD_LIBRARY_PATH.
  LibrarySearch(Strings folders, std::string library_path, const ElfFiles& files);

  // An absolute path, with its links unresolved.
  std::optional<std::string> find(const std::string& name, const Loaded& requester);
  // Those that come before LD_LIBRARY_PATH.
  [[nodiscard]] Strings rpath_folders(const Loaded& requester) const;
  // All those that come before ld.so.cache.
  [[nodiscard]] Strings own_folders(const Loaded& requester) const;
  // For an error.
  [[nodiscard]] Strings places_searched(const std::string& name, const Loaded& requester) const;

 private:
  [[nodiscard]] Strings candidates(const std::string& name, const Loaded& requester) const;
  void expand(const std::string& text, const Loaded& owner, Strings& paths) const;
  void expand_list(const std::string& list, std::string_view separators, const Loaded& owner,
                   Strings& folders) const;

  const Cpu& cpu_;
  const Sysroot& sysroot_;
  Strings system_;
  Strings folders_;
  std::string library_path_;
  std::string cache_;
  std::map<std::string, bool> loadable_;
};

}  // namespace kpack
