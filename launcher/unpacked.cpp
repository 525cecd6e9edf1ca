#include "unpacked.hpp"

#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/layout.hpp"
#include "program_plan.hpp"
#include "report/progress_bar.hpp"
#include "report/terminal.hpp"

namespace kpack {

Unpacked::Unpacked(const Bundle& bundle, const Host& host, const LauncherOptions& options)
    : environment(Environment::inherited()) {
  const Manifest& manifest = bundle.manifest();
  const auto tail_for = [&](const Entry& program, const CachePaths& cache) {
    return program_tail(program, manifest, host, cache);
  };
  workspace =
      Workspace::prepare(cache_places(environment), bundle,
                         {host.boot_id, tail_for, progress_bar("unpacking", true), print_warning});
  clear_status();
  if (options.keep) print_note("keeping the unpacked tests, until you remove " + workspace->keep());

  // The runner has applied these, and they must not be applied again.
  if (options.action != LauncherOptions::Action::exec) {
    for (const char* name : {"GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX", "GTEST_FAIL_FAST"}) {
      environment.unset(name);
    }
    if (!options.selection.gtest_filter.empty()) environment.unset("GTEST_FILTER");
  }
  const std::map<std::string, std::string> ours{
      {"KPACK_ROOT", workspace->path_of(layout::root)},
      {"KPACK_KERNEL_DIR", workspace->path_of(layout::kernels)},
      {"KPACK_OUTPUT_DIR",
       options.output_folder ? real_path(*options.output_folder) : workspace->output_folder()}};
  for (auto [name, value] : manifest.environment) {
    for (const auto& [our_name, path] : ours) {
      value = replace_all(std::move(value), sformat("${{{}}}", our_name), path);
    }
    environment.set(name, value);
  }
  for (const auto& [name, path] : ours) environment.set(name, path);
}

}  // namespace kpack
