#include "kernels/gpu_survey.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "gpu/architecture.hpp"
#include "gpu/known_libraries.hpp"
#include "host/installed_library.hpp"
#include "kernels/side_files.hpp"

namespace kpack {
namespace {

void add_once(Strings& list, const std::string& text) {
  if (!holds(list, text)) list.push_back(text);
}

void keep_newer(std::string& version, const std::string& other) {
  if (is_older_version(version, other)) version = other;
}

// Only these are numbered as CUDA is. cuFFT 12 belongs to CUDA 13.
std::string cuda_version_from(const std::string& name, const std::string& version) {
  if (!matches_any({"libcudart.so.*", "libcublas.so.*", "libcublasLt.so.*"}, name)) return {};
  const std::string known = version.empty() ? name.substr(name.find(".so.") + 4) : version;
  return name.starts_with("libcudart") ? major_and_minor(known) : known.substr(0, known.find('.'));
}

// Many a library, such as FFmpeg's, can open the driver and need not. So that counts only for the
// tests' own files, and elsewhere only a runtime that is linked in does.
std::string platform_by_marks(const ElfFile& elf, bool is_among_tests) {
  std::vector<std::string_view> marks{"cudaErrorInsufficientDriver"};
  if (is_among_tests) marks.insert(marks.end(), {"libcuda.so", "libamdhip64.so"});
  const auto mark = elf.first_text_held(marks);
  if (!mark) return {};
  return mark->starts_with("libamd") ? platform::amd : platform::nvidia;
}

// A vendor's library has parts for single architectures by design, also when it is linked in. The
// user's "a" parts are alike: code that has others beside them chooses at run time.
void loosen(DeviceCode& code, const ElfFile* elf) {
  if (code.parts.size() < 2) return;
  if (code.of_vendor ||
      (elf != nullptr && elf->first_text_held({"CUBLASLT_LOG_LEVEL", "CUDNN_LOGLEVEL_DBG",
                                               "CUFFT_LOG_LEVEL", "CUSPARSE_LOG_LEVEL"}))) {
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

GpuSurvey::GpuSurvey(const Closures& closures, ElfFiles& elf_files, Contents& contents,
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
    const std::string& entry = contents_.follow(suite.path)->entry.path;
    suite.gpu = suite.interpreter.empty() ? need_of_program(entry) : need_of_script(entry);
    suite.host_libraries = closures_.loads_of(entry).from_host;
    keep_newer(manifest_.gpu.cuda_version, suite.gpu.cuda_version);
  }
}

void GpuSurvey::examine(const std::string& entry) {
  const Item& item = *contents_.find(entry);
  Traits& traits = traits_[entry];
  if (item.entry.kind == EntryKind::data) return read_code(entry, nullptr, {}, traits);

  const ElfFile& elf = elf_files_.read(item.source.path);
  const SideFiles side =
      add_side_files(entry, elf.soname, manifest_.gpu.architectures, contents_, notes_);
  traits.lacks_side_files = side.left_some_out || closures_.lacks_companions(elf);
  read_code(entry, &elf, side.targets, traits);
  if (toolkit_library(elf.soname) != nullptr) {  // Its name says all.
    traits.platforms.clear();
    traits.cuda_version = cuda_version_from(elf.soname, examine_installed(elf.path).version);
  } else if (traits.platforms.empty() && site_family(elf.soname).empty()) {
    const std::string platform = platform_by_marks(elf, layout::is_per_run(entry));
    if (!platform.empty()) traits.platforms.insert(platform);
  }
}

void GpuSurvey::read_code(const std::string& entry, const ElfFile* elf, const Strings& archived,
                          Traits& traits) {
  FoundCode found = inventory_.read(contents_.find(entry)->source.path);
  found.add_part(archived);
  DeviceCode& code = found.code;
  if (code.images.empty()) return;
  code.of_vendor = elf != nullptr && !layout::is_per_run(entry) &&
                   (toolkit_library(elf->soname) != nullptr || !site_family(elf->soname).empty());
  loosen(code, elf);
  for (const auto& image : code.images) traits.platforms.insert(platform_of(image.first));
  traits.cuda_version = found.cuda_version;
  if (!code.of_vendor) keep_newer(manifest_.gpu.cuda_version, found.cuda_version);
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
    keep_newer(component.version, version);
    add_once(component.files, name);
    if (component.name == "hip") keep_newer(manifest_.gpu.rocm_version, major_and_minor(version));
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
  if (name.starts_with("libcuda.so")) add_once(need.platforms, platform::nvidia);
  if (site_family(name) == "OpenCL") add_once(need.platforms, platform::opencl);
  for (const Accelerator& kind : manifest_.gpu.accelerators) {
    if (matches_any(kind.host_libraries, name)) add_once(need.platforms, kind.name);
  }
  for (const HostNeed& left : manifest_.host_needs) {
    if (left.name == name)
      keep_newer(need.cuda_version, cuda_version_from(name, left.oldest_version));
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
  keep_newer(need.cuda_version, traits->second.cuda_version);
  if (traits->second.lacks_side_files) need.only_for = manifest_.gpu.architectures;
}

// Any program may open any plugin, but only one that holds a plugin's name is taken to.
GpuNeed GpuSurvey::need_of_program(const std::string& entry) {
  GpuNeed need;
  add_file(entry, need);
  const Closures::Loads& loads = closures_.loads_of(entry);
  for (const auto& library : loads.at_start) add_file(library, need);
  const ElfFile& program = elf_files_.read(contents_.find(entry)->source.path);
  for (const auto& library : loads.on_request) {
    GpuNeed more = need;
    add_file(library, more);
    const bool adds = more.platforms != need.platforms || more.code != need.code;
    if (adds && program.first_text_held({library_stem(library) + ".so"})) need = std::move(more);
  }
  // A library that uses OpenCL where it can, beside a GPU runtime, is no excuse for a missing GPU.
  if (need.platforms.size() > 1) std::erase(need.platforms, platform::opencl);
  if (!holds(need.platforms, platform::nvidia)) need.cuda_version.clear();
  return need;
}

// A script needs what the programs that it names do.
GpuNeed GpuSurvey::need_of_script(const std::string& entry) {
  const Strings tokens =
      split(read_file(contents_.find(entry)->source.path), " \t\n/\"'`;|&()=,[]");
  const std::set<std::string_view> names(tokens.begin(), tokens.end());
  GpuNeed need;
  for (const auto& [path, traits] : traits_) {
    if (contents_.find(path)->entry.kind != EntryKind::program || !names.contains(name_of(path)))
      continue;
    const GpuNeed its = need_of_program(path);
    // It may choose among builds for several architectures, so their code is not judged.
    for (const auto& platform : its.platforms) add_once(need.platforms, platform);
    keep_newer(need.cuda_version, its.cuda_version);
  }
  return need;
}

}  // namespace kpack
