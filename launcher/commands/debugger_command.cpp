#include "commands/debugger_command.hpp"

#include <algorithm>

#include "base/bytes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "elf/elf_view.hpp"
#include "host/debugger.hpp"
#include "loader/debugged_test.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

void check_can_be_debugged(const std::string& program, const Suite& suite,
                           const LauncherOptions& options) {
  const MappedFile file(Fd::open(program));
  const std::string bundle = shell_quote(options.command);
  if (!file.bytes().starts_with(ELFMAG)) {
    throw usage_error(sformat("{} is a script, and a debugger needs a program", suite.id),
                      sformat("debug a program that the script starts with {} --exec gdb --args "
                              "PROGRAM, or trace a shell script with {} --exec sh -x {}",
                              bundle, bundle, shell_quote(suite.id)));
  }
  const bool is_static =
      std::ranges::count(ElfView(file.bytes()).segments(), PT_INTERP, &Elf64_Phdr::p_type) == 0;
  if (is_static && Environment::inherited().get("KPACK_UNWATCHED").value_or("0") == "0") {
    throw Error(sformat("{} is a static program, in which kpack makes the build machine's paths "
                        "work by ptrace, and a debugger needs ptrace for itself",
                        suite.id),
                "set KPACK_UNWATCHED=1, and mind that a path built into the program then leads to "
                "this host's own files; or link the test dynamically");
  }
}

Strings choose_debugger(const Suite& suite, const Environment& environment) {
  Strings programs = vendor_debuggers(suite.gpu.platforms, environment);
  programs.emplace_back("gdb");
  Strings command = find_debugger(programs, environment);
  if (programs.size() > 1 && name_of(command.front()) == "gdb" &&
      !environment.get("KPACK_DEBUGGER")) {
    print_note(sformat("this host has no {}, and gdb cannot stop in GPU code", programs.front()));
  }
  return command;
}

void note_what_differs(const std::string& program, const Suite& suite) {
  if (!suite.setup.wrapper.empty())
    print_note("the debugger takes the place of the suite's wrapper, " + suite.setup.wrapper[0]);
  if (!layout::is_the_users(suite.path) && !name_of(program).starts_with("python")) {
    print_note(
        sformat("{} starts with {}; to follow that into a program that it starts, use gdb's "
                "\"set follow-fork-mode child\"",
                suite.id, name_of(program)));
  }
}

void write_settings(const Command& test, const Environment& of_debugger, const std::string& path) {
  std::string bytes;
  const auto add = [&](loader::Setting setting, const Strings& texts) {
    for (const auto& text : texts) {
      append(bytes, setting);
      append_text(bytes, text);
    }
  };
  add(loader::Setting::folder, {test.folder});
  add(loader::Setting::test_variable, test.environment.entries());
  add(loader::Setting::debugger_variable, of_debugger.entries());
  Fd file = Fd::open(path, O_WRONLY | O_CREAT | O_EXCL);
  file.write(bytes);
  file.close();
}

}  // namespace

Command debugger_command(const Command& test, const Suite& suite, const Manifest& manifest,
                         const Unpacked& unpacked, const LauncherOptions& options) {
  const TestSite& site = unpacked.site;
  const std::string program = site.to_new.apply(test.arguments.front());
  check_can_be_debugged(program, suite, options);
  Command command{options.wrapper, Environment::inherited(), "."};
  add_arguments(command, choose_debugger(suite, command.environment));
  note_what_differs(program, suite);

  // gdb starts the wrapper through $SHELL, and another shell might read start-up files, or be none.
  command.environment.set("SHELL", "/bin/sh");
  write_settings(test, command.environment,
                 join_path(unpacked.workspace->run_folder(), loader::debugged_test_name));
  add_commands(command.arguments, "-iex",
               {"set breakpoint pending on", command_to_trust(site.path_of(layout::system))});
  // The test may open a library by a path that is relative to its folder.
  add_commands(command.arguments, "-iex", {"set solib-search-path " + test.folder});
  add_commands(command.arguments, "-iex", commands_to_find_sources(manifest.paths, site.path_of));
  // This comes after the user's .gdbinit, which could otherwise replace it.
  const std::string wrapper = sformat("{} {}", site.starter.front(), loader::debug_command);
  add_commands(command.arguments, "-ex", {"set exec-wrapper " + wrapper});
  add_arguments(command, options.policy.arguments);
  add_arguments(command, {"--args", program});
  add_arguments(command, {test.arguments.begin() + 1, test.arguments.end()});
  return command;
}

}  // namespace kpack
