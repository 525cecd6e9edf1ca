// The program at the start of every bundle.
#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/wire.hpp"
#include "bundle/bundle.hpp"
#include "commands/doctor.hpp"
#include "commands/exec_program.hpp"
#include "commands/run_bundle.hpp"
#include "commands/serve.hpp"
#include "prepare/launcher_options.hpp"
#include "report/cache_command.hpp"
#include "report/contents.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

// This is the file that was started, even if another has taken its name since.
Bundle open_self(const std::string& name) {
  const int descriptor = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  if (descriptor < 0 && errno == ENOENT) {
    throw Error("/proc is not mounted, and a bundle needs it to find itself",
                "mount it: mount -t proc proc /proc");
  }
  if (descriptor < 0) throw os_error("read", name);
  return Bundle(Fd(descriptor, name));
}

int launch(int argc, const char* const* argv) {
  using Action = LauncherOptions::Action;
  std::optional<Bundle> opened;
  const auto self = [&]() -> const Bundle& {
    if (!opened) opened.emplace(open_self(argc > 0 ? argv[0] : "gpu-tests"));
    return *opened;
  };
  const Strings words(argv, argv + argc);
  if (words.size() == 2 && words[1] == wire::identify_flag) {
    print_line(self().fingerprint());
    return exit_code::success;
  }
  if (words.size() == 4 && words[1] == wire::serve_flag) {
    serve(self(), words[2], words[3]);
    return exit_code::success;
  }
  const LauncherOptions options =
      parse_launcher_options(argc, argv, [&]() -> const Manifest& { return self().manifest(); });
  if (options.action == Action::help) {
    print_line(trim(options.help));
    return exit_code::success;
  }
  if (options.action == Action::cache) {
    run_cache_command(options.cache_action);
    return exit_code::success;
  }
  const Bundle& bundle = self();
  if (options.action == Action::info) {
    print_bundle(bundle);
  } else if (options.action == Action::verify) {
    verify_and_report(bundle);
  } else if (options.action == Action::extract) {
    extract_and_report(bundle, options.extract_folder);
  } else if (options.action == Action::doctor) {
    return run_doctor(bundle, options);
  } else if (options.action == Action::exec) {
    return exec_program(bundle, options);
  } else {
    return run_bundle(bundle, options);
  }
  return exit_code::success;
}

}  // namespace
}  // namespace kpack

int main(int argc, char** argv) {
  using namespace kpack;
  return run_and_report_errors([&] { return launch(argc, argv); }, exit_code::cannot_run);
}
