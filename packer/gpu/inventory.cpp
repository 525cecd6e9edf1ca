#include "gpu/inventory.hpp"

#include <nlohmann/json.hpp>
#include <utility>

#include "base/format.hpp"
#include "base/path.hpp"
#include "elf/elf_view.hpp"
#include "gpu/architecture.hpp"

namespace kpack {
namespace {

constexpr std::size_t start_size = std::size_t{64} * 1024;
constexpr const char* rocm_archive_section = ".rocm_kpack_ref";

std::map<std::string, FilePart> sections_of(const Fd& file, const ElfView& elf) {
  std::map<std::string, FilePart> sections;
  for (const Elf64_Shdr& section : elf.sections()) {
    if (section.sh_type == SHT_NOBITS || section.sh_size == 0) continue;
    sections.emplace(elf.name_of(section), FilePart(file).part(section.sh_offset, section.sh_size));
  }
  return sections;
}

std::set<Strings> with_ptx_of(const std::set<Strings>& relocatable,
                              const std::set<Strings>& linked) {
  std::set<Strings> parts;
  for (Strings part : linked) {
    for (const Strings& other : relocatable) {
      std::copy_if(other.begin(), other.end(), std::back_inserter(part),
                   [&](const auto& target) { return is_ptx(target) && !contains(part, target); });
    }
    parts.insert(std::move(part));
  }
  return parts;
}

void read_elf(const Fd& file, FoundCode& found) {
  const MappedFile mapped(file);
  const ElfView elf(mapped.bytes());
  if (elf.header().e_machine == EM_CUDA) return read_cubin(mapped.bytes(), found);
  if (elf.header().e_machine == EM_AMDGPU) return read_code_object(mapped.bytes(), found);
  const auto sections = sections_of(file, elf);
  const auto read = [&](const char* name, void (*reader)(const FilePart&, FoundCode&)) {
    if (const auto section = sections.find(name); section != sections.end()) {
      reader(section->second, found);
    }
  };
  read(".nv_fatbin", read_fatbins);
  // Relocatable code stays in the file once it is linked. Where no cubin fits, the driver compiles
  // its PTX and links again.
  const auto linked = std::exchange(found.code.parts, {});
  read("__nv_relfatbin", read_fatbins);
  if (!linked.empty()) found.code.parts = with_ptx_of(found.code.parts, linked);
  if (sections.contains(".nv_fatbin")) {
    read(".cask_resource", search_for_fatbins);  // cuBLASLt and cuDNN.
    read(".ldata", search_for_fatbins);          // cuFFT.
  }
  if (!sections.contains(rocm_archive_section)) read(".hip_fatbin", read_offload_bundles);
}

}  // namespace

void read_device_code(const std::string& path, FoundCode& found) {
  const Fd file = Fd::open(path);
  const FilePart whole(file);
  const std::string start = whole.start(4);
  if (start == ELFMAG) return read_elf(file, found);
  if (start == fatbin_magic.substr(0, 4)) return read_fatbins(whole, found);
  if (start == compressed_offload_magic || whole.starts_with(offload_magic)) {
    return read_offload_bundles(whole, found);
  }
  if (start == "\x03\x02\x23\x07" || start == "\x07\x23\x02\x03") return found.add_part({"spirv"});
  const std::string name = lower_case(name_of(path));
  if (matches_any({"*.cl", "*.clcpp"}, name)) return found.add_part({"opencl"});
  if (start == "KPAK") return;  // One of ROCm's archives, which goes with a library.

  std::string text = whole.start(start_size);
  if (text.ends_with('\0')) text.pop_back();  // As NVRTC ends its PTX.
  const bool is_text = text.find('\0') == std::string::npos;
  if (is_text && read_ptx(text, found)) return;
  if (!is_text ||
      matches_any({"*.cubin", "*.fatbin", "*.ptx", "*.hsaco", "*.co", "*.hipfb", "*.spv"}, name)) {
    throw Error("it is of no known format");
  }
}

const FoundCode& Inventory::read(const std::string& path) {
  const auto [file, is_new] = files_.try_emplace(path);
  if (!is_new) return file->second;
  try {
    read_device_code(path, file->second);
  } catch (const Error& error) {
    file->second.code.parts.clear();
    notes_.warnings.push_back(
        sformat("cannot read the device code of {}: {}; it is packed as it is, and not checked "
                "against any GPU",
                shown_path(path), error.what()));
  }
  return file->second;
}

Strings rocm_archive_patterns(const std::string& path) {
  const Fd file = Fd::open(path);
  const MappedFile mapped(file);
  const auto sections = sections_of(file, ElfView(mapped.bytes()));
  const auto section = sections.find(rocm_archive_section);
  if (section == sections.end()) return {};
  // There is a map for each source file, or one for all, and padding may follow.
  const auto marker =
      nlohmann::json::from_msgpack(section->second.start(start_size / 16), false, false);
  const auto paths = marker.find("kpack_search_paths");
  if (paths == marker.end()) throw Error(sformat("its {} cannot be read", rocm_archive_section));
  Strings patterns;
  for (const auto& text : *paths) {
    if (text.is_string()) patterns.push_back(replace_all(text, "@GFXARCH@", "*"));
  }
  return patterns;
}

}  // namespace kpack
