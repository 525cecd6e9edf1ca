// `kpack debug` opens a target's core file in gdb, with the program and the libraries of the
// bundle.
#include <memory>

#include "base/exit_codes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "cache/run_folder.hpp"
#include "cli/commands.hpp"
#include "cli/core_root.hpp"
#include "elf/cpu.hpp"
#include "host/debugger.hpp"
#include "process/spawn.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

constexpr const char* whole_core_hint =
    "copy the file again, or get a new core with --cores and enough room on the target's disk";

CoreFile read_core(std::string_view bytes, const std::string& path) {
  if (!CoreFile::is_core(bytes)) {
    throw Error(sformat("{} is not a core file", path),
                "get one by running the bundle with --cores; if the file is compressed, as systemd "
                "keeps cores, decompress it");
  }
  try {
    return CoreFile(bytes);
  } catch (const Error& error) {
    throw Error(sformat("cannot read the core {}: {}", path, error.what()), whole_core_hint);
  }
}

// Returns the core's CPU, after checking that the core can be opened with `bundle`.
const Cpu& check_core(const CoreFile& core, const std::string& path, const Bundle& bundle) {
  const auto* const* cpu = std::ranges::find(known_cpus, core.machine(), &Cpu::elf_machine);
  const std::string name = cpu != known_cpus.end() ? (*cpu)->name : "another kind of processor";
  if (name != bundle.manifest().machine) {
    throw Error(
        sformat("{} is a core of {}, and {} is for {}", path, name, bundle.file().name(),
                bundle.manifest().machine),
        "give the bundle that ran on the target; open a GPU's dump in its vendor's debugger");
  }
  if (core.program() == nullptr) {
    throw Error(sformat("{} does not say which files its process had mapped", path),
                "give a core that Linux or gdb wrote, since an emulator's has no such list");
  }
  return **cpu;
}

Strings debugger_for(const Cpu& cpu, const Environment& environment) {
  if (&cpu != &own_cpu)
    return find_debugger({"gdb-multiarch", sformat("{}-gdb", cpu.triplet)}, environment);
  return find_debugger({"gdb"}, environment);
}

// The folder is removed even if kpack is killed.
std::pair<std::unique_ptr<OneRunCache>, std::string> make_scratch(const Environment& environment) {
  std::string refusals;
  for (const Place& place : one_run_places(environment)) {
    try {
      if (!place.in_shared_folder) check_private(place.path, true);
      auto cache = std::make_unique<OneRunCache>(place.path, boot_id());
      std::string folder = cache->open().runs();
      return {std::move(cache), std::move(folder)};
    } catch (const Error& error) {
      refusals += sformat("\n  {}: {}", place.path, error.what());
    }
  }
  throw Error("found no place to unpack into" + refusals, "set TMPDIR to a folder of your own");
}

void warn_of_gaps(const CoreRoot& root) {
  if (!root.unchecked().empty()) {
    print_warning(sformat("the core has no build id for {}, so another build would go unnoticed",
                          some_of({root.unchecked().begin(), root.unchecked().end()})));
  }
  if (!root.missing().empty()) {
    print_warning(sformat(
        "these libraries were the target's own, and are missing here, so a stack may end in one:"
        "\n  {}\n  hint: copy them into a folder, and add -- -iex 'set solib-search-path FOLDER'",
        join({root.missing().begin(), root.missing().end()}, "\n  ")));
  }
}

// gdb opens a library of a relative path in its own folder, so it reads the core in the root's. The
// user's arguments then run in the user's folder.
Strings arguments_for_gdb(const Bundle& bundle, const CoreRoot& root, const std::string& core) {
  // Versions of gdb disagree on how to quote a file's name, so this name needs no quotes.
  make_link(real_path(core), join_path(root.working_folder(), "kpack-core"));
  Strings arguments{"-q", "-se", root.program()};
  add_commands(arguments, "-iex",
               {"set sysroot " + root.sysroot(), command_to_trust(root.path_of(layout::system))});
  add_commands(arguments, "-iex",
               commands_to_find_sources(bundle.manifest().paths,
                                        [&](const auto& entry) { return root.path_of(entry); }));
  add_commands(arguments, "-ex",
               {"cd " + root.working_folder(), "core-file kpack-core", "cd " + real_path(".")});
  return arguments;
}

}  // namespace

int debug_command(const std::string& bundle_path, const std::string& core_path,
                  const Strings& arguments) {
  if (is_file(core_path) && is_bundle(core_path) && is_file(bundle_path) &&
      !is_bundle(bundle_path)) {
    throw usage_error(
        sformat("{} is a bundle, and the bundle must come first", core_path),
        sformat("kpack debug {} {}", shell_quote(core_path), shell_quote(bundle_path)));
  }
  const Bundle bundle = Bundle::open(bundle_path);
  const Fd core_file = Fd::open(core_path, O_RDONLY | O_NONBLOCK);
  const auto mapped = is_file(core_path) ? std::make_unique<MappedFile>(core_file) : nullptr;
  const CoreFile core = read_core(mapped ? mapped->bytes() : "", core_path);
  const Environment environment = Environment::inherited();
  Command command{debugger_for(check_core(core, core_path, bundle), environment), environment, "."};
  if (core_file.size() < core.whole_size()) {
    print_warning(sformat("{} is cut short, at {} of {}, so its stacks may be missing\n  hint: {}",
                          core_path, human_size(core_file.size()), human_size(core.whole_size()),
                          whole_core_hint));
  }

  const auto [scratch, folder] = make_scratch(environment);
  const CoreRoot root(bundle, core, folder);
  warn_of_gaps(root);
  for (const Strings& more : {arguments_for_gdb(bundle, root, core_path), arguments})
    command.arguments.insert(command.arguments.end(), more.begin(), more.end());
  const Ending ending = run_attached(command);
  return ending.number + (ending.kind == Ending::Kind::exited ? 0 : exit_code::signal_base);
}

}  // namespace kpack
