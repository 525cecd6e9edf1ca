// A wrapper stays behind, and the compiler that it starts is packed in its place. That is right
// only if the wrapper adds nothing, such as a flag. So both are asked for a dry run, and must
// agree.
#include "files/wrappers.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "model/file_info.hpp"
#include "process/spawn.hpp"

namespace kpack {
namespace {

bool is_wrapper(const std::string& path, const ElfFiles& elf_files) {
  const std::string real = real_path(path);
  return matches_any({"*ccache", "distcc", "icecc"}, name_of(real)) ||
         examine_file(real, false, elf_files).kind != EntryKind::program;
}

// Returns the names or paths that the compiler which printed `output` may have been started by.
Strings compilers_named_in(const std::string& output, const DryRun& dry_run,
                           const std::string& wrapper) {
  Strings compilers;
  for (const auto& line : split(output, "\n")) {
    for (const auto& mark : dry_run.marks) {
      if (!line.starts_with(mark)) continue;
      const std::string place = line.substr(mark.size());
      if (!contains(place, "/") || !is_folder(place)) return {place};
      compilers.push_back(join_path(place, name_of(wrapper)));
      for (const auto& name : dry_run.other_names) compilers.push_back(join_path(place, name));
    }
  }
  return compilers;
}

}  // namespace

std::optional<std::string> try_real_compiler(const std::string& path, const DryRun& dry_run,
                                             const ElfFiles& elf_files) {
  if (!is_wrapper(path, elf_files)) return path;
  const ScratchFolder scratch;
  const Environment environment = Environment::inherited();
  const auto output_of = [&](const std::string& name, const std::string& program) {
    Command command{.arguments = dry_run.arguments,
                    .environment = environment,
                    .folder = scratch.path(),
                    .program = program};
    command.arguments.insert(command.arguments.begin(), name);
    return run_captured(command, 60).output;
  };
  const std::string output = output_of(path, path);
  for (const auto& name : compilers_named_in(output, dry_run, path)) {
    auto compiler = find_program(name, environment);
    if (compiler && !is_wrapper(*compiler, elf_files) && output_of(name, *compiler) == output)
      return compiler;
  }
  return std::nullopt;
}

std::string real_compiler(const std::string& path, const DryRun& dry_run,
                          const ElfFiles& elf_files) {
  if (auto compiler = try_real_compiler(path, dry_run, elf_files)) return std::move(*compiler);
  throw Error(
      sformat("{} is a wrapper that does more than start a compiler, so it cannot be packed", path),
      "name the compiler itself or put its folder first on PATH, and have the tests give any flags "
      "that the wrapper adds");
}

}  // namespace kpack
