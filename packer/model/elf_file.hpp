// What ld.so would read from a program or a library.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "model/sysroot.hpp"

namespace kpack {

struct ElfFile {
  // `object` is for the bundle's CPU. `other` covers cores, separate debug information and GPU
  // code.
  enum class Type { program, library, object, other };
  struct Extent {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  std::string path;  // Real.
  Type type = Type::other;
  std::string cpu;
  bool is_foreign = true;  // Built for another CPU than the bundle's. No later field is read.
  std::string interpreter;
  std::string soname;
  Strings needed;
  std::optional<std::string> rpath;
  std::optional<std::string> runpath;
  bool skips_system_folders = false;  // DF_1_NODEFLIB.
  bool uses_locales = false;          // Imports setlocale, newlocale or iconv_open.
  bool imports_main = false;          // The main() is in a library.
  bool opens_libraries = false;       // Imports dlopen or dlmopen.
  bool starts_shell = false;          // Imports system or popen.
  bool searches_path = false;         // Imports execvp or a relative.
  bool looks_up_users = false;
  bool needs_executable_stack = true;  // As ld.so assumes of a file that does not say.
  int cpu_level = 0;  // 3 if the file's note says that it needs x86-64-v3, and 0 with no such note.
  std::uint64_t tls_bytes = 0;
  std::uint64_t tls_alignment = 0;
  bool has_static_tls = false;  // DF_STATIC_TLS: a library's code uses the initial-exec model.
  Strings tls_exports;          // The names of thread-local variables.
  Strings tls_imports;
  std::vector<Extent> texts;      // The constants, and the names for dynamic linking.
  std::vector<Extent> constants;  // The constants, and the variables' initial values.
  std::vector<Extent> code;

  // A static program does not show which functions it calls.
  [[nodiscard]] bool is_static() const { return type == Type::program && interpreter.empty(); }

  // The first of `marks` that the file contains, if any. This works on a stripped file too.
  [[nodiscard]] std::optional<std::string_view> first_text_held(
      const std::vector<std::string_view>& marks) const {
    return first_held(texts, marks);
  }
  [[nodiscard]] std::optional<std::string_view> first_held(
      const std::vector<Extent>& extents, const std::vector<std::string_view>& marks) const;
  // Calls `visit` with the constants, in pieces that overlap by more than a path's length.
  void for_each_constant(const std::function<void(std::string_view)>& visit) const;
  void for_each_instruction(const std::function<void(std::string_view)>& visit) const;
};

// Reads ELF files for one CPU and one root, and remembers each so that every stage can ask again.
class ElfFiles {
 public:
  explicit ElfFiles(const Cpu& cpu = own_cpu, Sysroot sysroot = {})
      : cpu_(&cpu), sysroot_(std::move(sysroot)) {}

  [[nodiscard]] const Cpu& cpu() const { return *cpu_; }
  [[nodiscard]] const Sysroot& sysroot() const { return sysroot_; }
  // Whether this machine's own programs fit into the bundle.
  [[nodiscard]] bool is_for_here() const { return cpu_ == &own_cpu && sysroot_.folder().empty(); }
  // The files that have been read, by their real paths.
  [[nodiscard]] const std::map<std::string, ElfFile>& all() const { return by_real_path_; }
  // Throws if the file is not a whole ELF file.
  const ElfFile& read(const std::string& path) const;

 private:
  const Cpu* cpu_;
  Sysroot sysroot_;
  mutable std::map<std::string, ElfFile> by_real_path_;
  mutable std::map<std::string, const ElfFile*> by_path_;
};

// name.so, or name.so.1.
bool has_library_name(const std::string& path);
// "libz", for /usr/lib/libz.so.1.
std::string library_stem(const std::string& path);

}  // namespace kpack
