#include "run_bundle.hpp"

#include <optional>

#include "base/exit_codes.hpp"
#include "base/format.hpp"
#include "bundle/layout.hpp"
#include "cache/workspace.hpp"
#include "host/host.hpp"
#include "host/requirements.hpp"
#include "program_plan.hpp"
#include "report/console.hpp"
#include "report/junit.hpp"
#include "report/progress_bar.hpp"
#include "report/terminal.hpp"
#include "run/runner.hpp"

namespace kpack {
namespace {

std::unique_ptr<Workspace> unpack_for(const Bundle& bundle, const Host& host) {
  const auto tail_for = [&](const Entry& program, const CachePaths& cache) {
    return program_tail(program, bundle.manifest(), host, cache);
  };
  auto workspace =
      Workspace::prepare(cache_places(Environment::inherited()), bundle,
                         {host.boot_id, tail_for, progress_bar("unpacking", true), print_warning});
  clear_status();
  return workspace;
}

Environment environment_for_tests(const Manifest& manifest, const Workspace& workspace) {
  const std::map<std::string, std::string> ours{
      {"KPACK_ROOT", workspace.path_of(layout::root)},
      {"KPACK_KERNEL_DIR", workspace.path_of(layout::kernels)},
      {"KPACK_OUTPUT_DIR", workspace.output_folder()}};
  Environment environment = Environment::inherited();
  for (auto [name, value] : manifest.environment) {
    for (const auto& [our_name, path] : ours) {
      value = replace_all(std::move(value), sformat("${{{}}}", our_name), path);
    }
    environment.set(name, value);
  }
  for (const auto& [name, path] : ours) environment.set(name, path);
  return environment;
}

std::vector<RunnableSuite> runnable_suites(const Manifest& manifest, const Workspace& workspace) {
  std::vector<RunnableSuite> suites;
  suites.reserve(manifest.suites.size());
  for (const Suite& suite : manifest.suites) {
    suites.push_back({suite.id, &framework_named(suite.framework), workspace.path_of(suite.path)});
  }
  return suites;
}

void check_interpreters(const Manifest& manifest, Selection selection,
                        const Environment& environment) {
  for (const Suite& suite : manifest.suites) {
    if (selection.select(suite.id, "")) check_interpreter(suite, environment);
  }
}

int list_tests(const std::vector<RunnableSuite>& suites, const RunSetting& setting,
               const Selection& selection) {
  bool any = false;
  const auto sink = [&](const Event& event) {
    any |= std::holds_alternative<CaseListed>(event);
    print_listing(event);
  };
  const int code = run_suites(suites, setting, selection, {.list_only = true}, sink).exit_code();
  return code == exit_code::nothing_ran && any ? exit_code::success : code;
}

}  // namespace

int run_bundle(const Bundle& bundle, const LauncherOptions& options) {
  const Manifest& manifest = bundle.manifest();
  const Selection selection(options.ids, options.keywords);
  const Host host = examine_host();
  std::optional<JunitReporter> junit;
  if (options.junit_path) junit.emplace(*options.junit_path, host.name);

  const auto workspace = unpack_for(bundle, host);
  const auto suites = runnable_suites(manifest, *workspace);
  const RunSetting setting{environment_for_tests(manifest, *workspace),
                           workspace->scratch_folder()};
  if (options.action == LauncherOptions::Action::list) {
    return list_tests(suites, setting, selection);
  }

  check_interpreters(manifest, selection, setting.environment);
  ConsoleReporter console(options.command, options.verbose);
  const auto sink = [&](const Event& event) {
    // The file comes first, since a console can be slow. Its failure must not cost the summary.
    try {
      if (junit) (*junit)(event);
    } catch (const Error&) {
      console(event);
      throw;
    }
    console(event);
  };
  return run_suites(suites, setting, selection, {.stop_at_failure = options.stop_at_failure}, sink)
      .exit_code();
}

}  // namespace kpack
