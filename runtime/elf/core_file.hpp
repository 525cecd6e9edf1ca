// Reads from a Linux core file which files the process had mapped, and by which names ld.so knew
// them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "elf/elf_view.hpp"

namespace kpack {

class CoreFile {
 public:
  struct Mapping {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    bool has_file_start = false;
    std::string path;  // As Linux wrote it, which may be with " (deleted)" at the end.
  };
  struct Library {
    std::string name;  // The path that ld.so opened, which may be relative or pass through links.
    const Mapping* mapping = nullptr;
  };

  static bool is_core(std::string_view bytes);
  // `bytes` must outlive the object. Throws if the core's headers or notes are not whole.
  explicit CoreFile(std::string_view bytes);

  [[nodiscard]] unsigned machine() const { return elf_.header().e_machine; }
  // The size that the file would have if it had not been cut short.
  [[nodiscard]] std::uint64_t whole_size() const;
  [[nodiscard]] const std::vector<Mapping>& mappings() const { return mappings_; }
  // Returns the mapping with the program's entry point, or null if the core does not say.
  [[nodiscard]] const Mapping* program() const { return mapping_at(entry_point_); }
  // Returns what ld.so had loaded, as far as the core has ld.so's lists.
  [[nodiscard]] std::vector<Library> libraries() const;
  // Returns the bytes that the core has from `address` to the end of that segment, if any.
  [[nodiscard]] std::string_view memory_at(std::uint64_t address) const;

 private:
  void read_auxiliary_vector(std::string_view note);
  void read_mappings(std::string_view note);
  [[nodiscard]] const Mapping* mapping_at(std::uint64_t address) const;
  [[nodiscard]] std::uint64_t find_debug_record() const;
  template <typename T>
  [[nodiscard]] std::optional<T> read(std::uint64_t address) const;

  ElfView elf_;
  std::vector<Elf64_Phdr> segments_;
  std::vector<Mapping> mappings_;
  std::uint64_t entry_point_ = 0;
  std::uint64_t program_headers_ = 0;
  std::uint64_t program_header_count_ = 0;
};

// Whether a process that had `image` at the start of a mapping had loaded the ELF file `file`.
enum class Likeness {
  same,
  different,
  unknown,  // The core lacks the page, or the file has no build id and the page is alike.
};
Likeness compare_with_image(std::string_view file, std::string_view image);

}  // namespace kpack
