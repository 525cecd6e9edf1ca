#include "gpu/file_traits.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "bundle/layout.hpp"
#include "gpu/architecture.hpp"
#include "gpu/inventory.hpp"
#include "gpu/known_libraries.hpp"
#include "gpu/side_files.hpp"
#include "host/installed_library.hpp"

namespace kpack {
namespace {

// Where the code does not state its compiler's version, the version of its IR implies one.
VendorVersions toolkits_of_code(const FoundCode& found) {
  VendorVersions toolkits = found.toolkits;
  for (const VendorPacking& vendor : vendor_packings()) {
    if (vendor.marks.toolkit_of_ir != nullptr && toolkits.of(vendor.platform).empty())
      toolkits.keep_newer(vendor.platform,
                          vendor.marks.toolkit_of_ir(found.code.ir_versions.of(vendor.platform)));
  }
  return toolkits;
}

// Returns the vendor one of whose marks, of any of these `kinds`, is in `elf`. Otherwise null.
const VendorPacking* find_marks(const ElfFile& elf,
                                const std::vector<Strings BinaryMarks::*>& kinds) {
  std::vector<std::string_view> marks;
  std::map<std::string_view, const VendorPacking*> owners;
  for (const auto kind : kinds) {
    for (const VendorPacking& vendor : vendor_packings()) {
      for (const auto& mark : vendor.marks.*kind) owners[marks.emplace_back(mark)] = &vendor;
    }
  }
  const auto mark = elf.first_text_held(marks);
  return mark ? owners.at(*mark) : nullptr;
}

// Many libraries, such as FFmpeg's, can open a GPU's runtime but do not need to. So opening one
// counts only in the tests' own files, and elsewhere only a runtime that is linked in counts.
const VendorPacking* vendor_by_marks(const ElfFile& elf, bool is_among_tests) {
  std::vector<Strings BinaryMarks::*> kinds{&BinaryMarks::static_runtime};
  if (is_among_tests) kinds.push_back(&BinaryMarks::opened_runtime);
  return find_marks(elf, kinds);
}

// An open-source toolkit library that lies among the tests may be the code under test.
bool is_of_a_vendor(const ElfFile& elf, bool is_among_tests) {
  if (is_among_tests) return is_closed_source_library(elf.soname);
  return toolkit_library(elf.soname) != nullptr || !site_family(elf.soname).empty();
}

bool has_vendors_code_linked_in(const DeviceCode& code, const ElfFile& elf) {
  constexpr std::size_t fewest_images = 100;
  std::size_t images = 0;
  for (const auto& image : code.images) images += image.second;
  return images >= fewest_images && find_marks(elf, {&BinaryMarks::static_library}) != nullptr;
}

// Merges or drops the parts that need not fit every GPU. A vendor's library has parts for single
// architectures by design, even when it is linked in. Likewise, a user's code that has specific
// parts beside general parts chooses among them at run time.
void relax_parts(DeviceCode& code, const ElfFile* elf) {
  if (code.parts.size() < 2) return;
  if (code.of_vendor || (elf != nullptr && has_vendors_code_linked_in(code, *elf))) {
    code.parts = {code.targets()};
    return;
  }
  auto general = code.parts;
  std::erase_if(general, [](const Strings& part) {
    return std::all_of(part.begin(), part.end(),
                       [](const auto& name) { return is_specific(name); });
  });
  code.parts = general.empty() ? std::set{code.targets()} : general;
}

struct TraitReader {
  const Libraries& libraries;
  const ElfFiles& elf_files;
  const Logger& warn;
  GpuFacts& facts;
  FileSet& files;
  std::map<std::string, FileTraits> by_entry;
  std::map<std::string, FoundCode> code_by_path;

  // Damaged or unknown code gets one warning.
  const FoundCode& code_in(const std::string& path) {
    const auto [file, is_new] = code_by_path.try_emplace(path);
    if (!is_new) return file->second;
    try {
      read_device_code(path, file->second);
    } catch (const Error& error) {
      file->second.code.parts.clear();
      warn(
          sformat("cannot read the device code of {}: {}; it is packed as it is, and not checked "
                  "against any GPU",
                  shown_path(path), error.what()));
    }
    return file->second;
  }

  void examine(const std::string& entry) {
    const Item& item = *files.find(entry);
    FileTraits& traits = by_entry[entry];
    if (item.entry.kind == EntryKind::data) return read_code(entry, nullptr, {}, traits);

    const ElfFile& elf = elf_files.read(item.source.path);
    const SideFiles side =
        add_side_files(entry, elf.soname, facts.architectures, elf_files.sysroot(), files, warn);
    traits.lacks_side_files = side.left_some_out || libraries.narrowed.contains(&elf);
    read_code(entry, &elf, side.targets, traits);
    if (toolkit_library(elf.soname) != nullptr) {  // The library's row says whether it needs a GPU.
      traits.platforms.clear();
      traits.toolkits = toolkit_of_library(elf.soname, examine_installed(elf.path).version);
    } else if (traits.platforms.empty() && site_family(elf.soname).empty()) {
      const VendorPacking* vendor = vendor_by_marks(elf, layout::is_per_run(entry));
      if (vendor == nullptr) return;
      traits.platforms.insert(vendor->platform);
      if (vendor->marks.toolkit_of_binary != nullptr)
        traits.toolkits.keep_newer(vendor->platform, vendor->marks.toolkit_of_binary(elf));
    }
  }

  void read_code(const std::string& entry, const ElfFile* elf, const Strings& archived,
                 FileTraits& traits) {
    FoundCode found = code_in(files.find(entry)->source.path);
    found.add_part(archived);
    DeviceCode& code = found.code;
    if (code.images.empty()) return;
    code.of_vendor = elf != nullptr && (is_of_a_vendor(*elf, layout::is_per_run(entry)) ||
                                        files.find(entry)->entry.reason == Reason::python);
    relax_parts(code, elf);
    for (const auto& image : code.images) traits.platforms.insert(platform_of(image.first));
    traits.toolkits = toolkits_of_code(found);
    if (!code.of_vendor) facts.toolkits.keep_newer(traits.toolkits);
    facts.code[entry] = std::move(code);
  }

  void add_components() {
    std::map<std::pair<std::string_view, bool>, Component> components;
    const auto add = [&](const std::string& name, const std::string& version, bool packed) {
      const ToolkitLibrary* library = toolkit_library(name);
      if (library == nullptr) return;
      Component& component = components[{library->component, packed}];
      component.name = library->component;
      component.packed = packed;
      component.version = std::max(component.version, version, is_older_version);
      if (!contains(component.files, name)) component.files.push_back(name);
      for (const VendorPacking& vendor : vendor_packings()) {
        if (component.name == vendor.marks.version_component)
          facts.toolkits.keep_newer(vendor.platform, major_and_minor(version));
      }
    };
    for (const auto& [entry, traits] : by_entry) {
      const Item& item = *files.find(entry);
      if (item.entry.kind != EntryKind::library) continue;
      const std::string& soname = elf_files.read(item.source.path).soname;
      const std::string name = toolkit_library(soname) != nullptr ? soname : name_of(entry);
      if (toolkit_library(name) != nullptr)
        add(name, examine_installed(item.source.path).version, true);
    }
    for (const HostNeed& need : libraries.host_needs) add(need.name, need.oldest_version, false);
    for (auto& named : components) facts.components.push_back(std::move(named.second));
  }
};

}  // namespace

// Returns the version of the toolkit that the library `name` of `version` belongs to, if known.
VendorVersions toolkit_of_library(const std::string& name, const std::string& version) {
  VendorVersions toolkits;
  for (const VendorPacking& vendor : vendor_packings()) {
    if (vendor.marks.toolkit_of_library != nullptr)
      toolkits.keep_newer(vendor.platform, vendor.marks.toolkit_of_library(name, version));
  }
  return toolkits;
}

std::map<std::string, FileTraits> read_file_traits(const Libraries& libraries,
                                                   const ElfFiles& elf_files, const Logger& warn,
                                                   GpuFacts& facts, FileSet& files) {
  TraitReader reader{libraries, elf_files, warn, facts, files};
  for (const Item* item : libraries.files.all()) {
    const Entry& entry = item->entry;
    const bool of_glibc = entry.reason == Reason::glibc || entry.reason == Reason::interpreter ||
                          entry.reason == Reason::locale;
    const bool is_binary = entry.kind == EntryKind::program || entry.kind == EntryKind::library;
    if (entry.is_file() && !of_glibc && (is_binary || is_within(entry.path, layout::kernels)))
      reader.examine(entry.path);
  }
  reader.add_components();
  return std::move(reader.by_entry);
}

}  // namespace kpack
