#include "host/host_facts.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#else
#include <sys/auxv.h>
#endif

#include <array>
#include <cstring>
#include <map>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "elf/elf_view.hpp"
#include "gpu/known_libraries.hpp"
#include "host/requirements.hpp"

namespace kpack {
namespace {

// Neither version reads /proc/cpuinfo, which the kernel is slow to make on a host with many cores.
#if defined(__x86_64__)

std::string cpu_model() {
  constexpr unsigned first_leaf_of_brand = 0x80000002;
  std::array<unsigned, 12> registers{};
  for (unsigned part = 0; part < 3; ++part) {
    unsigned* four = &registers.at(std::size_t{4} * part);
    __get_cpuid(first_leaf_of_brand + part, four, four + 1, four + 2, four + 3);
  }
  std::array<char, sizeof registers + 1> brand{};
  std::memcpy(brand.data(), registers.data(), sizeof registers);
  return join(words(brand.data()), " ");
}

// The levels are those of the x86-64 psABI, each told by its main features.
std::string cpu_level() {
  if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("popcnt")) return "x86-64";
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2"))
    return "x86-64-v2";
  const bool has_avx512 = __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512cd") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return has_avx512 ? "x86-64-v4" : "x86-64-v3";
}

#else

// An Arm CPU has no name of its own. These are the numbers that /proc/cpuinfo shows.
std::string cpu_model() {
  const auto text = try_read_file("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1");
  if (!text) return {};
  const auto id = std::strtoull(text->c_str(), nullptr, 16);
  return sformat("implementer {:#04x} part {:#05x}", id >> 24U & 0xffU, id >> 4U & 0xfffU);
}

std::string cpu_level() {
  if ((getauxval(AT_HWCAP2) & HWCAP2_SVE2) != 0) return "SVE2";
  return (getauxval(AT_HWCAP) & HWCAP_SVE) != 0 ? "SVE" : "Neon";
}

#endif

std::string build_id_in(const ByteView& notes, std::uint64_t alignment) {
  const auto aligned = [&](std::uint64_t at) { return (at + alignment - 1) & ~(alignment - 1); };
  for (std::uint64_t at = 0; at < notes.size();) {
    const auto note = notes.read<Elf64_Nhdr>(at);
    const std::uint64_t value = aligned(at + sizeof note + note.n_namesz);
    if (note.n_type == NT_GNU_BUILD_ID && notes.c_string(at + sizeof note) == "GNU") {
      std::string hex;
      for (const char byte : notes.slice(value, note.n_descsz))
        hex += sformat("{:02x}", static_cast<unsigned char>(byte));
      return hex;
    }
    at = aligned(value + note.n_descsz);
  }
  return {};
}

std::string build_id_of(const std::string& path) {
  try {
    const MappedFile file(Fd::open(path));
    const ElfView elf(file.bytes());
    for (const Elf64_Phdr& segment : elf.segments()) {
      if (segment.p_type != PT_NOTE) continue;
      const ByteView notes(elf.bytes().slice(segment.p_offset, segment.p_filesz));
      std::string id = build_id_in(notes, segment.p_align == 8 ? 8 : 4);
      if (!id.empty()) return id;
    }
  } catch (const Error&) {
    // The file may be a script, as python3 can be. The report then names only the file.
  }
  return {};
}

TakenLibrary examine(const std::string& name, const std::string& path, std::string version) {
  if (!path.starts_with('/')) return {name, path};
  if (version.empty()) version = examine_installed(path).version;
  return {name, try_real_path(path).value_or(path), std::move(version), build_id_of(path)};
}

}  // namespace

HostFacts gather_host_facts(const Manifest& manifest, const Host& host) {
  std::map<std::string, LibrarySource> sources;
  for (const LibrarySource& source : library_sources(manifest, host)) sources[source.name] = source;
  for (const LibrarySet& set : manifest.library_sets) {
    const LibraryChoice choice = choose_libraries(set, host);
    for (const auto& [name, runtime] : host.compiler_runtimes) {
      for (const auto& [packed, chosen] : choice.from_host) {
        if (chosen == runtime.path) sources[name] = {name, runtime.path};
      }
    }
  }
  HostFacts facts{cpu_model(), cpu_level()};
  for (const auto& [name, source] : sources)
    facts.libraries.push_back(examine(name, source.path, source.version));
  return facts;
}

}  // namespace kpack
