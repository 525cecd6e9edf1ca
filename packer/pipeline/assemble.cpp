#include "pipeline/assemble.hpp"

#include <algorithm>
#include <functional>
#include <limits>

#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/layout.hpp"
#include "libraries/libraries.hpp"
#include "options/options.hpp"
#include "pipeline/find_start_needs.hpp"

namespace kpack {
namespace {

void add_own_files(const OwnFiles& own, const Cpu& cpu, const Manifest& manifest, FileSet& files) {
  const OwnPrograms& programs = own.programs.at(&cpu);
  files.add_bytes(BundlePath(layout::notices), own.notices, EntryKind::data);
  files.add_bytes(BundlePath(layout::probe), programs.probe, EntryKind::program);
  files.add_bytes(BundlePath(layout::starter), programs.starter, EntryKind::program);
  files.add_bytes(BundlePath(layout::redirector), programs.redirector, EntryKind::library);
  if (manifest.programs.empty()) return;
  files.add_bytes(BundlePath(layout::shim), programs.shim, EntryKind::program);
  files.add_bytes(BundlePath(layout::audit_module), programs.audit_module, EntryKind::library);
  files.add_bytes(BundlePath(layout::preload), programs.preload, EntryKind::library);
}

// A GPU runtime opens its driver by itself, so the driver may be among the libraries' needs or not.
std::vector<HostNeed> host_needs_of(const Libraries& libraries, const Suites& suites,
                                    const GpuInfo& gpu) {
  std::vector<HostNeed> needs = libraries.host_needs;
  needs.insert(needs.end(), suites.interpreters.begin(), suites.interpreters.end());
  for (const HostNeed& driver : gpu.drivers) {
    if (std::ranges::find(needs, driver.name, &HostNeed::name) == needs.end())
      needs.push_back(driver);
  }
  return needs;
}

// Returns the latest time that a file may have, in nanoseconds. See reproducible-builds.org.
std::int64_t latest_time() {
  constexpr std::int64_t second = 1'000'000'000;
  constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();
  const auto text = Environment::inherited().get("SOURCE_DATE_EPOCH");
  if (!text) return never;
  const auto seconds = whole_number(*text);
  if (seconds && *seconds < never / second) return static_cast<std::int64_t>(*seconds) * second;
  throw usage_error(sformat("SOURCE_DATE_EPOCH is {}, which is no time", shell_quote(*text)),
                    "give the seconds since 1970, as `git log -1 --format=%ct` prints them");
}

}  // namespace

Plan assemble(const Options& options, const OwnFiles& own, const Sources& sources,
              const FileSet& selected, const Libraries& libraries, const Suites& suites,
              const GpuInfo& gpu, const PrunedLibraries& pruned, const Paths& paths) {
  const Cpu& cpu = sources.elf_files->cpu();
  Plan plan{{.kpack_version = KPACK_VERSION,
             .machine = cpu.name,
             .helpers = suites.helpers,
             .library_sets = libraries.sets,
             .programs = libraries.programs,
             .host_needs = host_needs_of(libraries, suites, gpu),
             .unpacked_libraries = libraries.unpacked,
             .environment = variables_of(options),
             .gpu = gpu.facts,
             .name = sources.name,
             .version = sources.version,
             .part = sources.part,
             .paths = paths.map,
             .profiles = options.config.profiles,
             .default_profile = options.profile,
             .python = suites.python}};
  Manifest& manifest = plan.manifest;
  manifest.gpu.is_pruned = options.prune;
  manifest.environment.insert(selected.variables.begin(), selected.variables.end());
  manifest.default_environment = libraries.files.variables;
  std::erase_if(manifest.python.unpacked_compilers, [&](const auto& each) {
    const auto is_in = [&](const std::string& folder) {
      return selected.find(join_path(folder, each.first)) != nullptr;
    };
    return is_in(layout::tools_on_path) ||
           (manifest.python.is_first_on_path && is_in(layout::python_programs));
  });
  StartNeedFinder start_needs(libraries, *sources.elf_files);
  for (std::size_t place = 0; place < suites.tests.size(); ++place) {
    Suite& suite = manifest.suites.emplace_back(suites.tests[place].suite);
    suite.gpu = gpu.needs.at(place);
    suite.cpu = start_needs.cpu_need(suite, gpu.programs.at(place));
    suite.mpi = start_needs.mpi_need(suite, gpu.programs.at(place));
    const Item* program = libraries.files.follow(suite.path);
    const auto loads =
        program != nullptr ? libraries.loads.find(program->entry.path) : libraries.loads.end();
    if (loads != libraries.loads.end()) suite.host_libraries = loads->second.from_host;
  }
  const std::int64_t latest = latest_time();
  manifest.omissions = paths.surroundings;
  for (const auto& named : selected.omissions) manifest.omissions.push_back(named.second);
  std::ranges::sort(manifest.omissions, {}, &Omission::path);
  for (Omission& omission : manifest.omissions) {
    if (omission.placeholder)
      omission.placeholder->modified = std::min(omission.placeholder->modified, latest);
  }

  FileSet files = FileSet::on_top_of(gpu.files);
  add_licences(*sources.elf_files, files);
  add_own_files(own, cpu, manifest, files);
  const std::vector<const Item*> items = files.all();
  plan.items.reserve(items.size());
  for (const Item* item : items) {
    auto& [entry, source] = plan.items.emplace_back(*item);
    if (const auto edits = pruned.find(entry.path); edits != pruned.end()) {
      source.edit = std::bind_front(&FileEdits::apply, edits->second);
      manifest.gpu.blanked[entry.path] = edits->second->blanked_bytes();
    }
    if (entry.is_file() && layout::is_the_users(entry.path) && !item->source.path.empty())
      entry.modified = std::min(modified_at(item->source.status), latest);
  }
  return plan;
}

}  // namespace kpack
