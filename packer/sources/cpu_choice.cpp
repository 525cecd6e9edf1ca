#include "sources/cpu_choice.hpp"

#include <set>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/relocator.hpp"
#include "bundle/layout.hpp"

namespace kpack {
namespace {

std::set<std::string> named_by_ctest(const PackOptions& options) {
  std::set<std::string> programs;
  for (const CtestTree& tree : options.trees) {
    for (const CtestTest& test : tree.tests) {
      if (is_within(test.program, tree.build)) programs.insert(test.program);
      for (const auto& argument : test.setup.arguments) {  // As of a wrapper, or a shell's command.
        for (auto& path : paths_below(tree.build, argument)) programs.insert(std::move(path));
      }
    }
  }
  return programs;
}

}  // namespace

const Cpu& choose_cpu(const PackOptions& options, const std::map<std::string, FileInfo>& facts) {
  // A cross build may have programs for this machine too, such as its code generators.
  std::set<std::string> names;
  for (const auto& path : named_by_ctest(options)) {
    if (const Cpu* cpu = cpu_of_program(path)) names.insert(cpu->name);
    if (names.contains(own_cpu.name)) break;
  }
  const bool ctest_tells = !names.empty();
  for (const auto& [path, file] : facts) {
    if (!ctest_tells && file.kind == EntryKind::program) names.insert(file.elf->cpu);
  }
  for (const Cpu* cpu : known_cpus) {
    if (names.contains(cpu->name)) return *cpu;
    if (names.empty() && !options.sysroot.empty() && Sysroot(options.sysroot).has_loader_for(*cpu))
      return *cpu;
  }
  return own_cpu;
}

void check_one_cpu(const std::map<std::string, FileInfo>& facts) {
  std::map<std::string, std::string> examples;
  bool any_foreign = false;
  for (const auto& [path, file] : facts) {
    if (file.kind != EntryKind::program) continue;
    examples.emplace(file.elf->cpu, shown_path(file.elf->path));
    any_foreign |= file.elf->is_foreign;
  }
  if (!any_foreign) return;
  Strings parts;
  for (const auto& [cpu, path] : examples) parts.push_back(sformat("{} is for {}", path, cpu));
  if (parts.size() > 1) {
    throw Error("the programs are for more than one CPU: " + join(parts, ", and "),
                "a bundle is for one CPU, so leave the others out with --exclude");
  }
  throw Error(sformat("{}, and a bundle can only be for {} or {}", parts.front(), x86_64.name,
                      aarch64.name),
              "build the tests for one of those");
}

void check_can_pack_for(const Cpu& cpu, const OwnFiles& own, const PackOptions& options) {
  if (!own.programs.contains(&cpu)) {
    throw Error(sformat("the tests are for {}, and this kpack has no launcher for that: no cross "
                        "compiler was found when it was built",
                        cpu.name),
                "use a released kpack, or build it again after scripts/add-cross");
  }
  const Cpu& opposite = &cpu == &own_cpu ? other_cpu : own_cpu;
  if (!options.sysroot.empty() && !Sysroot(options.sysroot).has_loader_for(cpu) &&
      Sysroot(options.sysroot).has_loader_for(opposite)) {
    throw Error(sformat("--sysroot {} is for {}, and the tests are for {}", options.sysroot,
                        opposite.name, cpu.name),
                "build them with that root's compiler, or name another root");
  }
  if (&cpu != &own_cpu && (options.trace || options.check)) {
    throw Error(sformat("{} runs the tests here, and they are for {}",
                        options.trace ? "--trace" : "--check", cpu.name),
                "leave it out, or pack on a machine of that kind");
  }
  if (options.trace && !options.sysroot.empty()) {
    throw Error("--trace would run the tests with this machine's libraries, and not --sysroot's",
                "name what they open with --lib, or run kpack inside that root");
  }
}

void warn_of_other_cpu(const ElfFiles& elf_files, const FileSet& contents, Notes& notes) {
  const Cpu& opposite = &elf_files.cpu() == &own_cpu ? other_cpu : own_cpu;
  Strings paths;
  for (const auto& [path, elf] : elf_files.all()) {
    const auto place = contents.place_of(path);
    if (!place || !is_within(*place, layout::root) || elf.type == ElfFile::Type::other) continue;
    if (!elf.is_foreign) return;
    if (elf.cpu == opposite.name) paths.push_back(shown_path(path));
  }
  if (paths.empty()) return;
  notes.warnings.push_back(
      sformat("the bundle is for {0}, and takes what is built for {1} as data: {2}; to pack for "
              "{1}, name a root for it with --sysroot",
              elf_files.cpu().name, opposite.name, some_of(paths, 3)));
}

void check_python_fits(const ElfFiles& elf_files) {
  if (elf_files.is_for_here()) return;
  throw Error("the tests use Python, and this machine's cannot be packed for another CPU or root",
              "use the target's with --python host, or run kpack inside that root");
}

}  // namespace kpack
