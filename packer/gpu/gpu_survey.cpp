#include "gpu/gpu_survey.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "gpu/architecture.hpp"
#include "gpu/cuda.hpp"
#include "gpu/known_libraries.hpp"
#include "gpu/side_files.hpp"
#include "host/installed_library.hpp"
#include "model/file_info.hpp"
#include "sources/pytest/python_uses.hpp"

namespace kpack {
namespace {

constexpr off_t longest_script = 4'000'000;
constexpr std::string_view static_runtime_mark = "cudaErrorInsufficientDriver";

void add_once(Strings& list, const std::string& text) {
  if (!contains(list, text)) list.push_back(text);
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
  std::vector<std::string_view> marks{static_runtime_mark};
  if (is_among_tests) marks.insert(marks.end(), {"libcuda.so", "libamdhip64.so"});
  const auto mark = elf.first_text_held(marks);
  if (!mark) return {};
  return mark->starts_with("libamd") ? platform::amd : platform::nvidia;
}

// A library of ROCm's that lies among the tests may be what they test. NVIDIA's come only as
// binaries.
bool is_of_a_vendor(const ElfFile& elf, bool is_among_tests) {
  const ToolkitLibrary* library = toolkit_library(elf.soname);
  if (is_among_tests) return library != nullptr && library->platform == platform::nvidia;
  return library != nullptr || !site_family(elf.soname).empty();
}

// The static runtime states no version, but names each call of the driver's that it knows.
std::string cuda_version_by_marks(const ElfFile& elf) {
  if (!elf.first_text_held({static_runtime_mark})) return {};
  if (elf.first_text_held({"cuMemDiscardBatchAsync"})) return "13";
  return elf.first_text_held({"cuLibraryLoadData"}) ? "12" : "";
}

bool has_vendors_code_linked_in(const DeviceCode& code, const ElfFile& elf) {
  constexpr std::size_t fewest_images = 100;
  std::size_t images = 0;
  for (const auto& image : code.images) images += image.second;
  return images >= fewest_images &&
         elf.first_text_held({"CUBLASLT_LOG_LEVEL", "CUDNN_LOGLEVEL_DBG", "CUFFT_LOG_LEVEL",
                              "CUSPARSE_LOG_LEVEL", "NCCL_DEBUG_SUBSYS"});
}

// A vendor's library has parts for single architectures by design, also when it is linked in. The
// user's "a" parts are alike: code that has others beside them chooses at run time.
void loosen(DeviceCode& code, const ElfFile* elf) {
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
    keep_newer(manifest_.gpu.cuda_version, suite.gpu.cuda_version);
  }
}

void GpuSurvey::examine(const std::string& entry) {
  const Item& item = *contents_.find(entry);
  Traits& traits = traits_[entry];
  if (item.entry.kind == EntryKind::data) return read_code(entry, nullptr, {}, traits);

  const ElfFile& elf = elf_files_.read(item.source.path);
  const SideFiles side = add_side_files(entry, elf.soname, manifest_.gpu.architectures,
                                        elf_files_.sysroot(), contents_, notes_);
  traits.lacks_side_files = side.left_some_out || closures_.lacks_companions(elf);
  read_code(entry, &elf, side.targets, traits);
  if (toolkit_library(elf.soname) != nullptr) {  // Its name says all.
    traits.platforms.clear();
    traits.cuda_version = cuda_version_from(elf.soname, examine_installed(elf.path).version);
  } else if (traits.platforms.empty() && site_family(elf.soname).empty()) {
    const std::string platform = platform_by_marks(elf, layout::is_per_run(entry));
    if (!platform.empty()) traits.platforms.insert(platform);
    if (platform == platform::nvidia) traits.cuda_version = cuda_version_by_marks(elf);
  }
}

void GpuSurvey::read_code(const std::string& entry, const ElfFile* elf, const Strings& archived,
                          Traits& traits) {
  FoundCode found = inventory_.read(contents_.find(entry)->source.path);
  found.add_part(archived);
  DeviceCode& code = found.code;
  if (code.images.empty()) return;
  code.of_vendor = elf != nullptr && (is_of_a_vendor(*elf, layout::is_per_run(entry)) ||
                                      contents_.find(entry)->entry.reason == Reason::python);
  loosen(code, elf);
  for (const auto& image : code.images) traits.platforms.insert(platform_of(image.first));
  traits.cuda_version =
      found.cuda_version.empty() ? cuda_version_of_ptx(code.ptx_version) : found.cuda_version;
  if (!code.of_vendor) keep_newer(manifest_.gpu.cuda_version, traits.cuda_version);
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
    if (left.name != name) continue;
    keep_newer(need.cuda_version, cuda_version_from(name, left.oldest_version));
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
  keep_newer(need.cuda_version, traits->second.cuda_version);
  if (traits->second.lacks_side_files) need.only_for = manifest_.gpu.architectures;
}

// Any program may open any plugin, but only Python, or one that holds a plugin's name, is taken to.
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
  if (layout::is_interpreter(entry)) need.code.clear();  // Which of it a test imports is not known.
  if (!contains(need.platforms, platform::nvidia)) need.cuda_version.clear();
  return need;
}

// The packed programs that a file is or, for a script, that it names, perhaps through other
// scripts.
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
  // As after mpiexec, or cmake -E env.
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
    const GpuNeed& its = known->second;
    // It may choose among builds for several architectures, so only a lone program's code is
    // judged.
    if (!its.platforms.empty()) need.code = need.platforms.empty() ? its.code : Strings{};
    if (!its.only_for.empty()) need.only_for = its.only_for;
    for (const auto& platform : its.platforms) add_once(need.platforms, platform);
    for (const auto& name : its.toolkit_libraries) add_once(need.toolkit_libraries, name);
    keep_newer(need.cuda_version, its.cuda_version);
  }
  // To use OpenCL as well is no excuse for a missing GPU.
  if (need.platforms.size() > 1) std::erase(need.platforms, platform::opencl);
  return need;
}

}  // namespace kpack
