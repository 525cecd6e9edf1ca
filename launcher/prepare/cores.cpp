#include "prepare/cores.hpp"

#include <elf.h>
#include <sys/procfs.h>
#include <sys/resource.h>

#include "base/bytes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"

namespace kpack {
namespace {

constexpr const char* pattern_file = "/proc/sys/kernel/core_pattern";

// Returns where `pattern` sends core files, unless that is the crashed process's folder.
std::optional<std::string> other_destination(const std::string& pattern) {
  if (pattern.starts_with('|') || pattern.starts_with('@')) {
    return contains(pattern, "systemd") ? "to systemd, from which coredumpctl gets them"
                                        : "to a service of the host";
  }
  if (pattern.starts_with('/')) return "to a folder of the host";
  if (contains(pattern, "/")) return "to a subfolder, which must exist";
  return std::nullopt;
}

template <typename T>
T read_from(const Fd& file, std::uint64_t offset) {
  return ByteView(file.read_at(offset, sizeof(T))).read<T>(0);
}

}  // namespace

std::optional<std::string> allow_cores() {
  rlimit limit{};
  getrlimit(RLIMIT_CORE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_CORE, &limit);
  if (limit.rlim_max == 0) {
    return "--cores has no effect, since the hard limit on core files is 0; have it raised, as "
           "with "
           "docker run --ulimit core=-1 or in /etc/security/limits.conf";
  }
  const std::string pattern(trim(try_read_file(pattern_file).value_or("core")));
  if (const auto destination = other_destination(pattern)) {
    return sformat(
        "core files will not be kept, since {} is {}, which sends them {}; root can change that "
        "with sysctl kernel.core_pattern=core",
        pattern_file, shell_quote(pattern), *destination);
  }
  if (limit.rlim_max == RLIM_INFINITY) return std::nullopt;
  return sformat("core files will be cut off at {}, which is the hard limit (ulimit -Hc)",
                 human_size(limit.rlim_max));
}

// Linux puts the notes in the first segment, and the crashed thread's status in the first note.
std::optional<pid_t> parent_in_core(const std::string& path) {
  constexpr std::uint64_t padded_name_size = 8;  // "CORE"
  try {
    const Fd file = Fd::open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    if (file.size() < sizeof(Elf64_Ehdr)) return std::nullopt;
    const auto header = read_from<Elf64_Ehdr>(file, 0);
    if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_type != ET_CORE)
      return std::nullopt;
    const auto notes = read_from<Elf64_Phdr>(file, header.e_phoff);
    if (notes.p_type != PT_NOTE ||
        read_from<Elf64_Nhdr>(file, notes.p_offset).n_type != NT_PRSTATUS)
      return std::nullopt;
    const std::uint64_t status = notes.p_offset + sizeof(Elf64_Nhdr) + padded_name_size;
    return read_from<elf_prstatus>(file, status).pr_ppid;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace kpack
