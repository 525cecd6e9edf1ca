#include "collect/plan.hpp"

#include <algorithm>
#include <set>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/layout.hpp"
#include "collect/inputs.hpp"
#include "collect/suites.hpp"
#include "collect/walker.hpp"
#include "libraries/closure.hpp"

namespace kpack {
namespace {

using Facts = std::map<std::string, FileFacts>;

void gather_files(const Inputs& inputs, Walker& walker, Contents& contents) {
  contents.add_folder(layout::kernels);
  for (auto input = inputs.tests.begin(); input != inputs.tests.end(); ++input) {
    const auto holds_it = [&](const Input& other) {
      return is_within(input->destination, other.destination);
    };
    if (std::none_of(inputs.tests.begin(), input, holds_it)) {
      walker.add(input->typed, input->destination, input->reason);
    }
  }
  for (const Input& input : inputs.others) walker.add(input.typed, input.destination, input.reason);
  walker.finish();
  // What was named is packed, even if the walk of a folder above it passed it over.
  for (const Input& input : inputs.tests) {
    if (contents.find(input.destination) == nullptr)
      walker.add(input.typed, input.destination, input.reason);
  }
  walker.finish();
  walker.warn_of_unused_patterns();
}

void check_one_cpu(const Facts& facts) {
  std::map<std::string, std::string> examples;
  bool native = true;
  for (const auto& [path, file] : facts) {
    if (file.kind != EntryKind::program) continue;
    examples.emplace(file.elf->cpu, shown_path(file.elf->path));
    native &= file.elf->is_native();
  }
  if (native) return;
  Strings parts;
  for (const auto& [cpu, path] : examples) parts.push_back(sformat("{} is for {}", path, cpu));
  if (parts.size() > 1) {
    throw Error("the programs are for more than one CPU: " + join(parts, ", and "),
                "a bundle is for one CPU, so leave the others out with --exclude");
  }
  throw Error(sformat("{}, and this kpack packs only for {}", parts.front(), native_cpu),
              sformat("build the tests for {}", native_cpu));
}

// A program may dlopen a plugin by its path in the build tree. That path is recorded only where
// some file holds it, so that the same tests give the same bundle wherever they lie.
Strings find_build_roots(const Inputs& inputs, const Facts& facts) {
  const auto is_library = [](const auto& file) { return file.second.kind == EntryKind::library; };
  if (std::none_of(facts.begin(), facts.end(), is_library)) return {};

  std::set<std::string> spellings{inputs.root, real_path(inputs.root)};
  const std::string here = Environment::inherited().get("PWD").value_or(absolute_path(""));
  for (const Input& input : inputs.tests) {  // As typed, perhaps through a link.
    std::string path =
        normal_path(input.typed.starts_with('/') ? input.typed : join_path(here, input.typed));
    for (auto depth = split(input.destination, "/").size(); depth > 1; --depth)
      path = parent_of(path);
    if (try_real_path(path) == real_path(inputs.root)) spellings.insert(path);
  }
  Strings roots;
  for (const auto& root : spellings) {
    const auto holds = [&](const auto& file) {
      return file.second.elf != nullptr && file.second.elf->first_text_held({root});
    };
    if (root != "/" && std::any_of(facts.begin(), facts.end(), holds)) roots.push_back(root);
  }
  return roots;
}

void add_libraries(const PackOptions& options, const Facts& facts, ElfFiles& elf_files,
                   Contents& contents, Manifest& manifest, Notes& notes) {
  const auto set_by_flag = manifest.environment.find("LD_LIBRARY_PATH");
  Strings library_path{Environment::inherited().get("LD_LIBRARY_PATH").value_or("")};
  if (set_by_flag != manifest.environment.end()) {
    library_path.insert(library_path.begin(), set_by_flag->second);
  }
  std::erase(library_path, "");

  Closures closures(options, join(library_path, ":"), elf_files, contents);
  for (const auto& [path, file] : facts) {
    if (file.kind != EntryKind::program || file.elf->interpreter.empty()) continue;
    LibrarySet set = closures.add_for(path, *file.elf);
    auto& sets = manifest.library_sets;
    const auto same = std::find(sets.begin(), sets.end(), set);
    manifest.programs[path] = static_cast<std::size_t>(same - sets.begin());
    if (same == sets.end()) sets.push_back(std::move(set));
  }
  const auto needs = closures.host_needs();
  manifest.host_needs.insert(manifest.host_needs.begin(), needs.begin(), needs.end());
  for (auto& warning : closures.warnings()) notes.warnings.push_back(std::move(warning));
}

void add_loader(const LoaderParts& loader, const Manifest& manifest, Contents& contents) {
  if (manifest.programs.empty()) return;
  contents.add_bytes(layout::shim, loader.shim, EntryKind::program);
  contents.add_bytes(layout::audit_module, loader.audit_module, EntryKind::library);
  contents.add_bytes(layout::preload, loader.preload, EntryKind::library);
}

}  // namespace

PlanAndNotes make_plan(const PackOptions& options, const LoaderParts& loader) {
  Manifest manifest{.kpack_version = KPACK_VERSION,
                    .machine = native_cpu,
                    .environment = parse_environment(options.environment)};
  const Inputs inputs = locate_inputs(options);
  Notes notes;
  Contents contents;
  ElfFiles elf_files;
  Walker walker(options, contents, elf_files, notes);

  gather_files(inputs, walker, contents);
  check_one_cpu(walker.facts());
  choose_suites(inputs.tests, contents, walker.facts(), manifest, notes);
  add_libraries(options, walker.facts(), elf_files, contents, manifest, notes);
  manifest.build_roots = find_build_roots(inputs, walker.facts());
  add_loader(loader, manifest, contents);

  Plan plan{std::move(manifest)};
  for (const auto& named : contents.items()) plan.items.push_back(named.second);
  return {std::move(plan), std::move(notes)};
}

}  // namespace kpack
