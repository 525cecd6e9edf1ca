#include "sources/pytest/python_packer.hpp"

#include <span>
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "files/tree_files.hpp"
#include "gpu/driver.hpp"
#include "gpu/known_libraries.hpp"
#include "sources/pytest/python_uses.hpp"

namespace kpack {
namespace {

constexpr const char* from_root = "${KPACK_ROOT}/..";

}  // namespace

PythonPacker::PythonPacker(const PythonSurvey& survey, const PackOptions& options,
                           const Inputs& inputs, FileSet& contents, Manifest& manifest)
    : survey_(survey),
      options_(options),
      inputs_(inputs),
      contents_(contents),
      manifest_(manifest) {
  manifest.python = survey.facts;
  if (!survey.suites.empty()) manifest.python.root_name = name_of(inputs.root);
}

void PythonPacker::add_files(std::map<std::string, FileInfo>& facts, ElfFiles& elf_files,
                             Notes& notes) {
  notes.warnings.insert(notes.warnings.end(), survey_.warnings.begin(), survey_.warnings.end());
  for (const auto& path : survey_.local) notes.also_taken.push_back(shown_path(path));
  for (const auto& [entry, source] : survey_.files) add_file(entry, source, facts, elf_files);
  for (const auto& [entry, bytes] : survey_.generated) {
    const bool is_script = parent_of(entry) == parent_of(layout::interpreter);
    if (!is_script && is_within(entry, layout::root) &&
        contents_.find(parent_of(parent_of(entry))) == nullptr)
      continue;
    contents_.add_generated(entry, {.bytes = bytes, .owner = survey_.generated_bytes},
                            is_script ? 0755 : 0644);
    if (is_script) manifest_.python.scripts.push_back(entry);
  }
  for (const auto& [entry, target] : survey_.links)
    contents_.add_link(entry, relative_path(target, parent_of(entry)), {Reason::python});
  if (survey_.facts.is_hosts) return;
  for (const auto& [entry, file] : facts) {
    if (is_within(entry, layout::root) && is_python_script(file))
      manifest_.python.scripts.push_back(entry);
  }
  std::ranges::sort(manifest_.python.scripts);
  take_over_commands();
}

void PythonPacker::add_file(const std::string& entry, const std::string& source,
                            std::map<std::string, FileInfo>& facts, ElfFiles& elf_files) {
  const bool is_per_run = layout::is_per_run(entry);
  FileInfo file = is_per_run || has_library_name(source)
                      ? examine_file(real_path(source), false, elf_files)
                      : FileInfo{};
  if (is_per_run || file.kind != EntryKind::library) {
    contents_.add_file(entry, source, is_per_run ? file.kind : EntryKind::data, {Reason::python});
    if (is_per_run && file.kind == EntryKind::program) facts[entry] = std::move(file);
    return;
  }
  const std::string& name = file.elf->soname;
  if (is_driver_library(name) || matches_any(options_.host_libraries, name_of(entry)) ||
      (manifest_.gpu.lean && toolkit_library(name) != nullptr))
    return;
  const std::string place = contents_.add_system_file(source, EntryKind::library, {Reason::python});
  if (place != entry)
    contents_.add_link(entry, relative_path(place, parent_of(entry)), {Reason::python});
  plugins_.push_back({file.elf, real_path(parent_of(source)), nullptr, place});
}

// Whichever Python a CTest test names, it gets ours.
void PythonPacker::take_over_commands() {
  for (const CtestTree& tree : options_.trees) {
    for (const CtestTest& test : tree.tests) {
      const std::string script = join_path(parent_of(layout::interpreter), name_of(test.program));
      if (name_of(test.program) == "pytest" && contents_.find(script) != nullptr)
        manifest_.paths.entries[test.program] = script;
      for (const auto& word : texts_of(test)) {
        if (word.starts_with('/') && is_python(word) && is_file(word))
          manifest_.paths.entries[word] = layout::interpreter;
      }
    }
  }
}

void PythonPacker::add_suites() {
  const bool is_hosts = survey_.facts.is_hosts;
  for (Suite& suite : is_hosts ? std::span<Suite>() : std::span(manifest_.suites)) {
    for (auto& word : suite.setup.arguments) {
      if (word == "python3" || word == "python") word = join_path(from_root, layout::interpreter);
    }
  }
  for (const auto& [path, setup] : survey_.suites) {
    Suite suite{.id = path == inputs_.root ? "pytest" : relative_path(path, inputs_.root),
                .path = is_hosts ? "" : layout::interpreter,
                .framework = std::string(pytest_framework().name),
                .gpu = {.platforms = survey_.platforms},
                .setup = setup};
    suite.setup.arguments.insert(suite.setup.arguments.begin(),
                                 join_path(from_root, layout::python_starter));
    manifest_.suites.push_back(std::move(suite));
  }
  if (is_hosts) {
    manifest_.host_needs.push_back(
        {HostNeed::Kind::interpreter, "python3", manifest_.suites.back().id, "3.8"});
  }
  if (!is_hosts) list_libraries();
}

// For ctypes.util.find_library.
void PythonPacker::list_libraries() {
  Strings names{"library"};
  const auto set = manifest_.programs.find(contents_.follow(layout::interpreter)->entry.path);
  for (const Binding& binding : set != manifest_.programs.end()
                                    ? manifest_.library_sets[set->second].bindings
                                    : std::vector<Binding>{}) {
    if (!contains(binding.name, "/") && matches_glob("lib*.so*", binding.name))
      names.push_back(binding.name);
  }
  const auto text = std::make_shared<const std::string>(join(names, "\t"));
  contents_.add_generated(join_path(layout::python, "libraries"), {.bytes = *text, .owner = text});
}

}  // namespace kpack
