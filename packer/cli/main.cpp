#include <algorithm>

#include "base/exit_codes.hpp"
#include "base/format.hpp"
#include "cli/command_line.hpp"
#include "cli/commands.hpp"
#include "elf/interpreter.hpp"
#include "report/cache_command.hpp"
#include "report/contents.hpp"
#include "report/terminal.hpp"

// Each line defines a function that returns one of the files that embedded.S compiles into kpack.
#define KPACK_BYTES(name)                                         \
  extern "C" const char kpack_##name##_start, kpack_##name##_end; \
  static std::string_view name() {                                \
    return {&kpack_##name##_start, &kpack_##name##_end};          \
  }
#define KPACK_PROGRAM(name) KPACK_BYTES(own_##name) KPACK_BYTES(other_##name)

KPACK_PROGRAM(launcher)
KPACK_PROGRAM(shim)
KPACK_PROGRAM(audit)
KPACK_PROGRAM(preload)
KPACK_PROGRAM(probe)
KPACK_PROGRAM(redirector)
KPACK_PROGRAM(starter)
KPACK_BYTES(python)
KPACK_BYTES(launcher_notices)
KPACK_BYTES(packer_notices)
KPACK_BYTES(commit)

namespace kpack {
namespace {

OwnFiles own_files() {
  OwnFiles files{.python = python(), .notices = launcher_notices()};
  static const std::string shim = hide_debugger_hook(own_shim());
  files.programs[&own_cpu] = {own_launcher(), shim,        own_audit(),
                              own_preload(),  own_probe(), own_redirector(),
                              own_starter()};
  // The compiler assumes that two symbols never share an address, and would drop the test below.
  const volatile std::size_t size = other_launcher().size();
  if (size > 0) {
    static const std::string foreign_shim = hide_debugger_hook(other_shim());
    files.programs[&other_cpu] = {other_launcher(), foreign_shim,  other_audit(),
                                  other_preload(),  other_probe(), other_redirector(),
                                  other_starter()};
  }
  return files;
}

std::string version() {
  const bool has_both = own_files().programs.contains(&other_cpu);
  return sformat("kpack {} (commit {}), packs for {}{}{}", KPACK_VERSION, commit(), own_cpu.name,
                 has_both ? " and " : "", has_both ? other_cpu.name : "");
}

// Carries out a parsed command line. Only run, merge and debug have an exit code of their own.
void run_command(const Invocation& given, int& code) {
  switch (given.action) {
    case Action::print_text:
      return print_line(given.text);
    case Action::print_version:
      return print_line(version());
    case Action::print_notices:
      return print_line(sformat("{}{}", launcher_notices(), packer_notices()));
    case Action::bundle:
      return bundle_command(given.flags, own_files());
    case Action::init:
      return init_command(given.flags);
    case Action::validate:
      return validate_command(given.flags);
    case Action::migrate:
      return migrate_command(given.flags);
    case Action::generate:
      return generate_command(given.flags);
    case Action::clean:
      return clean_command(given.flags);
    case Action::run:
      code = run_fleet(given.fleet);
      return;
    case Action::merge:
      code = merge_command(given.reports, given.fleet.reports);
      return;
    case Action::cache:
      return run_cache_command(given.text);
    case Action::inspect:
      return (given.json ? print_bundle_as_json : print_bundle)(Bundle::open(given.bundle));
    case Action::verify:
      return verify_and_report(Bundle::open(given.bundle));
    case Action::extract:
      return extract_and_report(Bundle::open(given.bundle), given.text);
    case Action::debug:
      code = debug_command(given.bundle, given.text, given.debugger_arguments);
      return;
    case Action::why:
      return why_command(Bundle::open(given.bundle), given.text);
  }
}

}  // namespace
}  // namespace kpack

int main(int argc, char** argv) {
  const auto body = [&] {
    int code = kpack::exit_code::success;
    kpack::run_command(kpack::parse_command_line({argv + std::min(argc, 1), argv + argc}), code);
    return code;
  };
  return kpack::run_and_report_errors(body, kpack::exit_code::failure);
}
