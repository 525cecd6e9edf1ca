#include "pipeline/plan.hpp"

#include <algorithm>
#include <set>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/layout.hpp"
#include "files/secrets.hpp"
#include "files/tree_files.hpp"
#include "files/walker.hpp"
#include "gpu/architectures.hpp"
#include "gpu/gpu_survey.hpp"
#include "libraries/closure.hpp"
#include "libraries/licences.hpp"
#include "paths/map_paths.hpp"
#include "pipeline/identify_suites.hpp"
#include "sources/cpu_choice.hpp"
#include "sources/ctest/ctest_suites.hpp"
#include "sources/identity.hpp"
#include "sources/inputs.hpp"
#include "sources/pytest/python_packer.hpp"
#include "sources/suite_settings.hpp"

namespace kpack {
namespace {

using Facts = std::map<std::string, FileInfo>;

void gather_files(const Inputs& inputs, Walker& walker, FileSet& contents) {
  contents.add_folder(layout::kernels);
  for (auto input = inputs.tests.begin(); input != inputs.tests.end(); ++input) {
    const auto holds_it = [&](const Input& other) {
      return is_within(input->destination, other.destination);
    };
    if (std::none_of(inputs.tests.begin(), input, holds_it)) {
      walker.add(input->typed, input->destination, input->reason);
    }
  }
  for (const Input& input : inputs.others) {
    if (input.reason == Reason::project) walker.pass_over(all_but_data_in(real_path(input.typed)));
    walker.add(input.typed, input.destination, input.reason);
  }
  walker.finish();
  // What was named is packed, even if the walk of a folder above it passed it over.
  for (const Input& input : inputs.tests) {
    if (contents.find(input.destination) == nullptr) {
      walker.add(input.typed, input.destination, input.reason);
    }
  }
  walker.finish();
}

// The tests and their data. What their Python needs may move the root up, and they are then
// gathered again.
struct Gathering {
  Gathering(const PackOptions& options, const PythonSurvey& python, ElfFiles& elf_files)
      : inputs(locate_inputs(options, python.root)), walker(options, contents, elf_files, notes) {
    gather_files(inputs, walker, contents);
    for (const CtestTree& tree : options.trees)
      add_ctest_files(tree, inputs.root, walker, elf_files, contents, manifest, notes);
    walker.pass_over(python.passed_over);
    for (const auto& path : python.local)
      walker.add(path, join_path(layout::root, relative_path(path, inputs.root)), Reason::project);
    walker.finish();
    walker.warn_of_unused_patterns();
  }

  Inputs inputs;
  Manifest manifest;  // With its relocations alone.
  Notes notes;
  FileSet contents;
  Walker walker;
};

void add_library_path(const SuiteSetup& setup, Strings& lists) {
  for (const auto& [texts, before_value] :
       {std::pair{&setup.environment, '='}, {&setup.modifications, ':'}}) {
    for (const auto& text : *texts) {
      const std::string value = text.substr(text.find(before_value) + 1);
      if (text.starts_with("LD_LIBRARY_PATH=") && !contains(lists, value))
        lists.insert(lists.begin(), value);
    }
  }
}

// As the tests will have it: that of --env comes first, with the folder that KPACK_ROOT stands for.
std::string library_path_for(const Manifest& manifest, const Inputs& inputs,
                             const PackOptions& options) {
  Strings lists{Environment::inherited().get("LD_LIBRARY_PATH").value_or("")};
  const auto set_by_flag = manifest.environment.find("LD_LIBRARY_PATH");
  if (set_by_flag != manifest.environment.end()) {
    lists.insert(lists.begin(), replace_all(set_by_flag->second, "${KPACK_ROOT}", inputs.root));
  }
  for (const CtestTree& tree : options.trees) {
    for (const CtestTest& test : tree.tests) add_library_path(test.setup, lists);
  }
  std::erase(lists, "");
  return join(lists, ":");
}

std::vector<Loaded> plugins_among(const Facts& facts) {
  std::vector<Loaded> plugins;
  for (const auto& [path, file] : facts) {
    if (file.kind == EntryKind::library) plugins.push_back({file.elf, file.folder, nullptr, path});
  }
  return plugins;
}

void add_libraries(Closures& closures, const Facts& facts, const std::vector<Loaded>& of_python,
                   Manifest& manifest, Notes& notes) {
  for (const auto& [path, file] : facts) {
    if (file.kind != EntryKind::program || file.elf->interpreter.empty()) continue;
    LibrarySet set = closures.add_for(
        path, *file.elf, layout::is_interpreter(path) ? of_python : std::vector<Loaded>{});
    auto& sets = manifest.library_sets;
    const auto same = std::find(sets.begin(), sets.end(), set);
    manifest.programs[path] = static_cast<std::size_t>(same - sets.begin());
    if (same == sets.end()) sets.push_back(std::move(set));
  }
  manifest.host_needs = closures.host_needs();

  for (auto& warning : closures.warnings()) notes.warnings.push_back(std::move(warning));
}

// A program may be a mere shell, whose main() and cases are in a library.
void find_frameworks_in_libraries(Facts& facts, const Manifest& manifest, const FileSet& contents,
                                  ElfFiles& elf_files) {
  for (const auto& [path, set] : manifest.programs) {
    FileInfo& program = facts.at(path);
    for (const Binding& binding : manifest.library_sets[set].bindings) {
      if (!program.elf->imports_main || program.framework != nullptr) break;
      const Strings& needed = program.elf->needed;
      if (std::find(needed.begin(), needed.end(), binding.name) == needed.end()) continue;
      program.framework = framework_of(elf_files.read(contents.follow(binding.path)->source.path));
    }
  }
}

// From "libz.so*>=1.2".
std::pair<std::string, std::string> split_version(std::string_view pattern) {
  const auto at = std::min(pattern.find(">="), pattern.size());
  return {std::string(trim(pattern.substr(0, at))),
          std::string(trim(pattern.substr(std::min(at + 2, pattern.size()))))};
}

void apply_host_libraries(const Strings& patterns, Strings names, Manifest& manifest,
                          Notes& notes) {
  for (const HostNeed& need : manifest.host_needs) names.push_back(need.name);
  for (const auto& typed : patterns) {
    const std::string pattern = split_version(typed).first;
    for (HostNeed& need : manifest.host_needs) {
      if (matches_glob(pattern, need.name)) need.oldest_version = split_version(typed).second;
    }
    const auto matches = [&](const std::string& name) { return matches_glob(pattern, name); };
    if (std::any_of(names.begin(), names.end(), matches)) continue;
    notes.warnings.push_back(
        sformat("--host-lib {} matches no library that could be left to the target; it must match "
                "a whole name, as 'libz.so*' does",
                shell_quote(pattern)));
  }
}

void add_loader(const OwnPrograms& loader, const Manifest& manifest, FileSet& contents) {
  contents.add_bytes(layout::probe, loader.probe, EntryKind::program);
  if (manifest.programs.empty()) return;
  contents.add_bytes(layout::shim, loader.shim, EntryKind::program);
  contents.add_bytes(layout::audit_module, loader.audit_module, EntryKind::library);
  contents.add_bytes(layout::preload, loader.preload, EntryKind::library);
  if (!manifest.paths.redirected.empty())
    contents.add_bytes(layout::redirector, loader.redirector, EntryKind::library);
}

void add_traced_files(const Traced& traced, FileSet& contents) {
  for (const auto& [path, program] : traced.files) {
    if (contents.find(layout::system + real_path(path)) != nullptr) continue;
    contents.add_system_file(path, EntryKind::data, {Reason::traced, program});
    for (std::string folder = parent_of(path); folder.size() > 1; folder = parent_of(folder)) {
      const std::string above = real_path(parent_of(folder));
      if (!read_link(folder)) continue;
      contents.add_link(layout::system + join_path(above, name_of(folder)),
                        relative_path(real_path(folder), above), {Reason::traced, program});
    }
  }
}

// The patterns without their versions. An accelerator's libraries are left to the target too.
PackOptions with_host_libraries(PackOptions options) {
  for (auto& pattern : options.host_libraries) pattern = split_version(pattern).first;
  for (const Accelerator& kind : options.config.accelerators) {
    options.host_libraries.insert(options.host_libraries.end(), kind.host_libraries.begin(),
                                  kind.host_libraries.end());
  }
  return options;
}

}  // namespace

PlanAndNotes make_plan(const PackOptions& typed, const OwnFiles& own) {
  const PackOptions options = with_host_libraries(typed);
  Manifest manifest{.kpack_version = KPACK_VERSION,
                    .environment = parse_environment(options.environment),
                    .gpu = {.lean = options.flavour == "lean",
                            .architectures = parse_architectures(options.architectures),
                            .accelerators = options.config.accelerators}};
  manifest.profiles = options.config.profiles;
  manifest.default_profile = options.profile;
  ElfFiles elf_files(own_cpu, Sysroot(options.sysroot.empty() ? "/" : options.sysroot));
  std::optional<Gathering> gathered(std::in_place, options, PythonSurvey{}, elf_files);
  const Cpu& cpu = choose_cpu(options, gathered->walker.facts());
  check_can_pack_for(cpu, own, options);
  manifest.machine = cpu.name;
  if (&cpu != &own_cpu) {
    gathered.reset();
    elf_files =
        ElfFiles(cpu, options.sysroot.empty() ? Sysroot::usual_for(cpu) : elf_files.sysroot());
    gathered.emplace(options, PythonSurvey{}, elf_files);
  }
  const auto survey = survey_python(options, gathered->inputs, gathered->contents,
                                    gathered->walker.facts(), own.python, gathered->notes);
  if (survey) gathered.emplace(options, *survey, elf_files);
  const Inputs& inputs = gathered->inputs;
  FileSet& contents = gathered->contents;
  Notes& notes = gathered->notes;
  identify(options, manifest);
  manifest.paths.entries = gathered->manifest.paths.entries;

  Facts facts = gathered->walker.facts();
  std::optional<PythonPacker> python;
  if (survey)
    python.emplace(*survey, options, inputs, contents, manifest).add_files(facts, elf_files, notes);
  if (manifest.python.is_embedded()) check_python_fits(elf_files);
  check_one_cpu(facts);
  warn_of_other_cpu(elf_files, contents, notes);
  Closures closures(options, manifest.gpu, library_path_for(manifest, inputs, options),
                    plugins_among(facts), elf_files, contents);
  add_libraries(closures, facts, python ? python->plugins() : std::vector<Loaded>{}, manifest,
                notes);
  apply_host_libraries(typed.host_libraries, gathered->walker.left_to_host(), manifest, notes);
  find_frameworks_in_libraries(facts, manifest, contents, elf_files);
  for (const CtestTree& tree : options.trees) add_ctest_suites(tree, facts, contents, manifest);
  if (python) python->add_suites();
  choose_suites(inputs.tests, contents, facts, manifest, notes);
  GpuSurvey(closures, elf_files, contents, manifest, notes).run();
  apply_suite_settings(options.config.suites, inputs, manifest, notes);
  find_baked_paths(inputs, contents, facts, manifest, notes);
  add_driver_needs(manifest);
  check_architectures(manifest);
  add_traced_files(options.traced, contents);
  warn_of_secrets(contents, notes);
  add_licences(elf_files, contents);
  add_loader(own.programs.at(&cpu), manifest, contents);
  contents.add_bytes(layout::notices, own.notices, EntryKind::data);

  Plan plan{std::move(manifest)};
  for (const auto& named : contents.items()) plan.items.push_back(named.second);
  return {std::move(plan), std::move(notes), inputs.root, &cpu};
}

}  // namespace kpack
