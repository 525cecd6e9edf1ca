// All that reads or edits a program or a library, and ld.so.cache.
#include "base/files.hpp"
#include "elf/interpreter.hpp"
#include "elf/ld_cache.hpp"
#include "elf/system_libraries.hpp"
#include "gpu/inventory.hpp"
#include "model/elf_file.hpp"
#include "support.hpp"

namespace kpack::fuzz {

void try_input(std::string_view input) {
  const std::string path = put("elf", input);
  may_refuse([&] {
    ElfFiles files;
    const ElfFile& elf = files.read(path);
    static_cast<void>(elf.first_text_held({"main"}));
    elf.for_each_constant(
        [&](std::string_view text) { require(text.size() <= input.size(), "too much text"); });
  });
  glibc_version(path);
  may_refuse([&] { symbol_versions(path); });
  compiler_runtime_version("libstdc++.so.6", path);
  require(LdCache(input).find("libc.so.6").size() <= input.size(), "too long a path");
  FoundCode found;
  may_refuse([&] { read_device_code(path, found); });
  for (const VendorPacking& vendor : vendor_packings())
    may_refuse([&] { code_archives_of(path, vendor); });
  append_interpreter(Fd::open(path, O_RDWR), {"/shim\0", 6});
}

}  // namespace kpack::fuzz
