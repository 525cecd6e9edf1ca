#include "sources/cpu_choice.hpp"

#include <set>

#include "base/error.hpp"
#include "base/format.hpp"

namespace kpack {
namespace {

const Cpu& cpu_of_tests(const Discovery& discovery) {
  // A cross build may have programs for this machine too, such as its code generators. So the
  // programs that declared tests run come first.
  std::set<std::string> names;
  for (const auto& path : discovery.declared_programs) {
    if (const Cpu* cpu = cpu_of_program(path)) names.insert(cpu->name);
    if (names.contains(own_cpu.name)) break;
  }
  const bool is_declared = !names.empty();
  for (const auto& [path, file] : discovery.preview.info) {
    if (!is_declared && file.kind == EntryKind::program) names.insert(file.elf->cpu);
  }
  const Sysroot& sysroot = discovery.found.elf_files->sysroot();
  for (const Cpu* cpu : known_cpus) {
    if (names.contains(cpu->name) ||
        (names.empty() && !sysroot.folder().empty() && sysroot.has_loader_for(*cpu)))
      return *cpu;
  }
  return own_cpu;
}

void check_can_pack_for(const Cpu& cpu, const OwnFiles& own, const Options& options) {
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

}  // namespace

std::shared_ptr<const ElfFiles> choose_cpu(const Discovery& discovery) {
  const Options& options = discovery.options;
  const Cpu& cpu = cpu_of_tests(discovery);
  check_can_pack_for(cpu, discovery.own, options);
  if (&cpu == &own_cpu) return discovery.found.elf_files;
  return std::make_shared<ElfFiles>(
      cpu, options.sysroot.empty() ? Sysroot::usual_for(cpu) : Sysroot(options.sysroot));
}

}  // namespace kpack
