#include "collect/cpu_choice.hpp"

#include <set>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/path.hpp"

namespace kpack {

const Cpu& choose_cpu(const PackOptions& options, const std::map<std::string, FileFacts>& facts) {
  // A cross build may have programs for this machine too, such as its code generators.
  std::set<std::string> programs;
  for (const CtestTree& tree : options.trees) {
    for (const CtestTest& test : tree.tests) {
      if (is_within(test.program, tree.build)) programs.insert(test.program);
    }
  }
  std::set<std::string> names;
  for (const auto& path : programs) {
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

void check_one_cpu(const std::map<std::string, FileFacts>& facts) {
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

void check_python_fits(const ElfFiles& elf_files) {
  if (&elf_files.cpu() == &own_cpu && elf_files.sysroot().folder().empty()) return;
  throw Error("the tests use Python, and this machine's cannot be packed for another CPU or root",
              "use the target's with --python host, or run kpack inside that root");
}

}  // namespace kpack
