#include "gpu/gpu_survey.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "gpu/architecture.hpp"
#include "gpu/known_libraries.hpp"
#include "gpu/side_files.hpp"
#include "host/installed_library.hpp"
#include "model/file_info.hpp"
#include "model/vendor_packing.hpp"
#include "sources/pytest/python_uses.hpp"

namespace kpack {
namespace {

constexpr off_t longest_script = 4'000'000;

void add_once(Strings& list, const std::string& text) {
  if (!contains(list, text)) list.push_back(text);
}

// Returns the version of the toolkit that the library `name` of `version` belongs to, if known.
VendorVersions toolkit_of_library(const std::string& name, const std::string& version) {
  VendorVersions toolkits;
  for (const VendorPacking& vendor : vendor_packings()) {
    if (vendor.marks.toolkit_of_library != nullptr)
      toolkits.keep_newer(vendor.platform, vendor.marks.toolkit_of_library(name, version));
  }
  return toolkits;
}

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

}  // namespace

GpuSurvey::GpuSurvey(const Closures& closures, ElfFiles& elf_files, FileSet& contents,
                     Manifest& manifest, Notes& notes)
    : closures_(closures),
      elf_files_(elf_files),
      contents_(contents),
      manifest_(manifest),
      notes_(notes),
      inventory_(notes) {}

void GpuSurvey::run() {
  Strings entries;
  for (const auto& [path, item] : contents_.items()) {
    const Entry& entry = item.entry;
    if (entry.is_file() && layout::is_per_run(path) &&
        ((entry.mode & 0100U) != 0 || is_script(path)) && entry.kind != EntryKind::library &&
        entry.reason != Reason::python)
      runnable_.emplace(name_of(path), path);
    const bool of_glibc = entry.reason == Reason::glibc || entry.reason == Reason::interpreter ||
                          entry.reason == Reason::locale;
    const bool is_binary = entry.kind == EntryKind::program || entry.kind == EntryKind::library;
    if (entry.is_file() && !of_glibc && (is_binary || is_within(path, layout::kernels))) {
      entries.push_back(path);
    }
  }
  for (const auto& entry : entries) examine(entry);
  add_components();
  for (Suite& suite : manifest_.suites) {
    const auto asked = suite.gpu.asked;
    suite.gpu = need_of(suite);
    suite.gpu.asked = asked;
    if (const Item* program = contents_.follow(suite.path))
      suite.host_libraries = closures_.loads_of(program->entry.path).from_host;
    manifest_.gpu.toolkits.keep_newer(suite.gpu.toolkits);
  }
}

void GpuSurvey::examine(const std::string& entry) {
  const Item& item = *contents_.find(entry);
  FileTraits& traits = traits_[entry];
  if (item.entry.kind == EntryKind::data) return read_code(entry, nullptr, {}, traits);

  const ElfFile& elf = elf_files_.read(item.source.path);
  const SideFiles side = add_side_files(entry, elf.soname, manifest_.gpu.architectures,
                                        elf_files_.sysroot(), contents_, notes_);
  traits.lacks_side_files = side.left_some_out || closures_.lacks_companions(elf);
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

void GpuSurvey::read_code(const std::string& entry, const ElfFile* elf, const Strings& archived,
                          FileTraits& traits) {
  FoundCode found = inventory_.read(contents_.find(entry)->source.path);
  found.add_part(archived);
  DeviceCode& code = found.code;
  if (code.images.empty()) return;
  code.of_vendor = elf != nullptr && (is_of_a_vendor(*elf, layout::is_per_run(entry)) ||
                                      contents_.find(entry)->entry.reason == Reason::python);
  relax_parts(code, elf);
  for (const auto& image : code.images) traits.platforms.insert(platform_of(image.first));
  traits.toolkits = toolkits_of_code(found);
  if (!code.of_vendor) manifest_.gpu.toolkits.keep_newer(traits.toolkits);
  manifest_.gpu.code[entry] = std::move(code);
}

void GpuSurvey::add_components() {
  std::map<std::pair<std::string_view, bool>, Component> components;
  const auto add = [&](const std::string& name, const std::string& version, bool packed) {
    const ToolkitLibrary* library = toolkit_library(name);
    if (library == nullptr) return;
    Component& component = components[{library->component, packed}];
    component.name = library->component;
    component.packed = packed;
    component.version = std::max(component.version, version, is_older_version);
    add_once(component.files, name);
    for (const VendorPacking& vendor : vendor_packings()) {
      if (component.name == vendor.marks.version_component)
        manifest_.gpu.toolkits.keep_newer(vendor.platform, major_and_minor(version));
    }
  };
  for (const auto& [entry, traits] : traits_) {
    const Item& item = *contents_.find(entry);
    if (item.entry.kind != EntryKind::library) continue;
    const std::string& soname = elf_files_.read(item.source.path).soname;
    const std::string name = toolkit_library(soname) != nullptr ? soname : name_of(entry);
    if (toolkit_library(name) != nullptr)
      add(name, examine_installed(item.source.path).version, true);
  }
  for (const HostNeed& need : manifest_.host_needs) add(need.name, need.oldest_version, false);
  for (auto& named : components) manifest_.gpu.components.push_back(std::move(named.second));
}

void GpuSurvey::add_name(const std::string& name, GpuNeed& need) const {
  const ToolkitLibrary* library = toolkit_library(name);
  if (library != nullptr && library->needs_gpu)
    add_once(need.platforms, std::string(library->platform));
  for (const VendorPacking& vendor : vendor_packings()) {
    if (matches_any(vendor.marks.driver_api, name)) add_once(need.platforms, vendor.platform);
  }
  if (site_family(name) == "OpenCL") add_once(need.platforms, platform::opencl);
  for (const Accelerator& kind : manifest_.gpu.accelerators) {
    if (matches_any(kind.host_libraries, name)) add_once(need.platforms, kind.name);
  }
  for (const HostNeed& left : manifest_.host_needs) {
    if (left.name != name) continue;
    need.toolkits.keep_newer(toolkit_of_library(name, left.oldest_version));
    if (left.kind == HostNeed::Kind::toolkit) add_once(need.toolkit_libraries, name);
  }
}

void GpuSurvey::add_file(const std::string& entry, GpuNeed& need) {
  const Item& item = *contents_.follow(entry);
  const auto traits = traits_.find(item.entry.path);
  if (traits == traits_.end()) return;
  const ElfFile& elf = elf_files_.read(item.source.path);
  add_name(elf.soname, need);
  // An MPI that can use GPUs does not make its programs need one.
  if (!site_family(elf.soname).empty()) return;
  for (const auto& name : elf.needed) add_name(name_of(name), need);
  for (const auto& platform : traits->second.platforms) add_once(need.platforms, platform);
  if (manifest_.gpu.code.contains(traits->first)) add_once(need.code, traits->first);
  need.toolkits.keep_newer(traits->second.toolkits);
  if (traits->second.lacks_side_files) need.only_for = manifest_.gpu.architectures;
}

// Any program could open any plugin. A plugin's needs count only for Python, and for a program that
// contains the plugin's name.
GpuNeed GpuSurvey::need_of_program(const std::string& entry) {
  GpuNeed need;
  add_file(entry, need);
  const Closures::Loads& loads = closures_.loads_of(entry);
  for (const auto& library : loads.at_start) add_file(library, need);
  for (const auto& name : loads.from_host) add_name(name, need);
  const ElfFile& program = elf_files_.read(contents_.find(entry)->source.path);
  for (const auto& library : loads.on_request) {
    GpuNeed more = need;
    add_file(library, more);
    const bool adds = more != need;
    if (adds &&
        (layout::is_interpreter(entry) || program.first_text_held({library_stem(library) + ".so"})))
      need = std::move(more);
  }
  // It is not known which of Python's modules a test imports, so their code is not judged.
  if (layout::is_interpreter(entry)) need.code.clear();
  std::erase_if(need.toolkits.by_platform,
                [&](const auto& toolkit) { return !contains(need.platforms, toolkit.first); });
  return need;
}

// Adds `entry` to `programs` if it is a program. For a script, adds the packed programs that the
// script names, directly or through other scripts.
void GpuSurvey::find_programs(const std::string& entry, std::set<std::string>& seen,
                              Strings& programs) const {
  const Item* item = contents_.follow(entry);
  if (item == nullptr || !seen.insert(item->entry.path).second) return;
  if (item->entry.kind == EntryKind::program) return programs.push_back(item->entry.path);
  const auto status = status_of(item->source.path);
  if (!item->entry.is_file() || !status || status->st_size > longest_script) return;
  find_programs_in(read_file(item->source.path), seen, programs);
}

void GpuSurvey::find_programs_in(std::string_view text, std::set<std::string>& seen,
                                 Strings& programs) const {
  for (const auto& word : split(text, " \t\n/\"'`;|&()=,[]")) {
    for (auto [named, last] = runnable_.equal_range(word); named != last; ++named)
      find_programs(named->second, seen, programs);
  }
}

GpuNeed GpuSurvey::need_of(const Suite& suite) {
  std::set<std::string> seen;
  Strings programs;
  find_programs(suite.path, seen, programs);
  // A command such as mpiexec or cmake -E env has the real program among its arguments.
  if (!is_within(suite.path, layout::root) || !suite.interpreter.empty())
    find_programs_in(join(suite.setup.arguments, " "), seen, programs);
  if (manifest_.python.drives(suite.path)) find_programs(layout::interpreter, seen, programs);
  if (suite.framework == pytest_framework().name) {
    const std::string folder = entry_of_pytest(suite);
    for (const auto& [name, path] : runnable_) {
      if (name.ends_with(".py") && is_within(path, folder)) find_programs(path, seen, programs);
    }
  }
  GpuNeed need{.platforms = suite.gpu.platforms};
  for (const auto& program : programs) {
    const auto [known, is_new] = needs_.try_emplace(program);
    if (is_new) known->second = need_of_program(program);
    const GpuNeed& added = known->second;
    // A script may choose among builds for several architectures, so code is judged only if the
    // suite has a single GPU program.
    if (!added.platforms.empty()) need.code = need.platforms.empty() ? added.code : Strings{};
    if (!added.only_for.empty()) need.only_for = added.only_for;
    for (const auto& platform : added.platforms) add_once(need.platforms, platform);
    for (const auto& name : added.toolkit_libraries) add_once(need.toolkit_libraries, name);
    need.toolkits.keep_newer(added.toolkits);
  }
  // A suite that uses OpenCL as well as a vendor's runtime still needs that vendor's GPU.
  if (need.platforms.size() > 1) std::erase(need.platforms, platform::opencl);
  return need;
}

}  // namespace kpack
