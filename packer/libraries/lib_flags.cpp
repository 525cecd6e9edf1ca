#include "libraries/lib_flags.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "gpu/known_libraries.hpp"

namespace kpack {
namespace {

void refuse_driver(const std::string& name, const std::string& path) {
  if (!is_driver_library(name)) return;
  throw Error(sformat("--lib {} is part of the GPU driver, which is never packed", path),
              "leave it out: the target's own copy is used, since it must match the kernel there");
}

void add_file(const std::string& path, const ElfFiles& elf_files, LibFlags& flags) {
  const ElfFile* elf = is_file(path) ? &elf_files.read(path) : nullptr;
  if (elf == nullptr || elf->type != ElfFile::Type::library || elf->is_foreign) {
    throw Error(sformat("--lib {} is not a shared library for {}", path, elf_files.cpu().name),
                "other files go with --data");
  }
  refuse_driver(elf->soname, path);
  const std::string absolute = absolute_path(path);
  for (const auto& name : {name_of(path), elf->soname, normal_path(absolute)}) {
    if (name.empty()) continue;
    const std::string& first = flags.files.emplace(name, absolute).first->second;
    if (&elf_files.read(first) == elf) continue;
    throw Error(
        sformat("two --lib files are both named {}: {} and {}", name, shown_path(first), path),
        "keep one, or pack them with --data and open them by their paths");
  }
}

}  // namespace

LibFlags read_lib_flags(const Strings& values, const ElfFiles& elf_files) {
  LibFlags flags;
  for (const auto& typed : values) {
    const std::string whole = absolute_path(typed);
    const std::string value =
        elf_files.sysroot().holds(whole) ? elf_files.sysroot().resolve(whole) : typed;
    if (is_folder(value)) {
      flags.folders.push_back(real_path(value));
      continue;
    }
    refuse_driver(name_of(value), value);
    if (status_of(value)) {
      add_file(value, elf_files, flags);
    } else if (!contains(value, "/") && has_library_name(value)) {
      flags.names.push_back(value);
    } else {
      throw os_error("find --lib", value, ENOENT);
    }
  }
  return flags;
}

}  // namespace kpack
