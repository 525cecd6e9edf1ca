// The program at the start of every bundle.
#include <sys/utsname.h>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/parallel.hpp"
#include "base/path.hpp"
#include "base/wire.hpp"
#include "bundle/bundle.hpp"
#include "cli/launcher_arguments.hpp"
#include "commands/commands.hpp"
#include "report/cache_command.hpp"
#include "report/contents.hpp"
#include "report/earlier_times.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

using Action = LauncherOptions::Action;

// Opens the file that was started, even if another file has taken its name since.
Bundle open_self(const std::string& name) {
  const int descriptor = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  if (descriptor < 0 && errno == ENOENT) {
    throw Error("/proc is not mounted, and a bundle needs it to find itself",
                "mount it: mount -t proc proc /proc");
  }
  if (descriptor < 0) throw os_error("read", name);
  return Bundle(Fd(descriptor, name));
}

// Gathers all that the parser needs from this process, apart from the manifest.
LauncherInputs inputs_of_process(int argc, const char* const* argv) {
  utsname system{};
  uname(&system);
  return {.command = argc > 0 ? argv[0] : "gpu-tests",
          .arguments = {argv + std::min(argc, 1), argv + argc},
          .environment = Environment::inherited(),
          .host_name = system.nodename,
          .random_seed = static_cast<unsigned>(1 + digest_of(unique_name()).low % largest_seed)};
}

// Completes the options with what only this machine can tell: its cores and its files.
void resolve_on_host(LauncherOptions& options, const Environment& environment) {
  if (options.workers_are_auto) options.policy.workers = usable_cores();
  // This run may write its own report to the same path.
  if (options.balance_report) options.selection.times = read_earlier_times(*options.balance_report);
  if (!options.wrapper.empty()) {
    std::string& name = options.wrapper.front();
    const auto program = find_program(name, environment);
    if (!program) {
      throw usage_error(sformat("the wrapper {} was not found", shell_quote(name)),
                        "give its path, or put it on PATH; to set a variable, start with env");
    }
    name = *program;
  }
}

int launch(LauncherInputs inputs) {
  // The bundle is never freed, since that takes milliseconds for a large index.
  static const Bundle* opened = nullptr;
  const auto self = [&]() -> const Bundle& {
    if (opened == nullptr) opened = new Bundle(open_self(inputs.command));
    return *opened;
  };
  inputs.manifest = [&]() -> const Manifest& { return self().manifest(); };
  const Strings& words = inputs.arguments;
  if (words.size() == 1 && words[0] == wire::identify_flag) {
    print_line(self().fingerprint());
    return exit_code::success;
  }
  if (words.size() == 3 && words[0] == wire::serve_flag) {
    serve(self(), words[1], words[2]);
    return exit_code::success;
  }

  // CI must never publish an earlier green report for a run that did not happen. Opening the
  // reports removes the earlier files, and so does any error before that.
  LauncherOptions options;
  std::optional<Reports> reports;
  try {
    options = parse_launcher_arguments(inputs);
    resolve_on_host(options, inputs.environment);
    if (options.action == Action::run) reports.emplace(options, self());
  } catch (...) {
    for (const auto& path : requested_reports(inputs)) discard_report(path);
    throw;
  }

  switch (options.action) {
    case Action::run:
      return run_tests(self(), options, *reports);
    case Action::list:
    case Action::gtest_list:
      return list_tests(self(), options);
    case Action::exec:
    case Action::debug:
      return exec_program(self(), options);
    case Action::doctor:
      return run_doctor(self(), options);
    case Action::info:
      print_bundle(self());
      break;
    case Action::verify:
      verify_and_report(self());
      break;
    case Action::extract:
      extract_and_report(self(), options.extract_folder);
      break;
    case Action::cache:
      run_cache_command(options.cache_action);
      break;
    case Action::help:
      print_line(trim(options.help));
      break;
  }
  return exit_code::success;
}

}  // namespace
}  // namespace kpack

int main(int argc, char** argv) {
  using namespace kpack;
  return run_and_report_errors([&] { return launch(inputs_of_process(argc, argv)); },
                               exit_code::cannot_run);
}
