#include "prepare/unpacked.hpp"

#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/layout.hpp"
#include "gpu/architecture.hpp"
#include "prepare/program_plan.hpp"
#include "report/progress_bar.hpp"
#include "report/terminal.hpp"

namespace kpack {

namespace {

bool is_needed_by_the_driver(const std::string& path, bool is_of_glibc) {
  return !layout::is_per_run(path) &&
         (is_of_glibc || matches_any({"libstdc++.so*", "libgcc_s.so*"}, name_of(path)));
}

// Returns the part of a test's library set that a GPU driver may need.
LibrarySet set_for_probe(const LibrarySet& of_test) {
  LibrarySet set{of_test.loader, of_test.glibc_version, of_test.bindings};
  std::erase_if(set.bindings, [](const Binding& binding) {
    return !is_needed_by_the_driver(binding.path, binding.group == Binding::Group::glibc ||
                                                      binding.group == Binding::Group::glibc_spare);
  });
  return set;
}

std::unique_ptr<Workspace> prepare(const Bundle& bundle, bool no_cache, WorkspaceOptions options) {
  const Environment environment = Environment::inherited();
  options.size_limit = cache_size_limit(environment);
  return Workspace::prepare(no_cache ? one_run_places(environment) : cache_places(environment),
                            bundle, options);
}

bool is_for_another_gpu(const Entry& entry, const Strings& architectures) {
  return entry.is_file() && entry.reason == Reason::companion && !architectures.empty() &&
         !is_side_file_wanted(relative_path(entry.path, parent_of(entry.cause)), architectures);
}

std::unique_ptr<Workspace> unpack_tests(const Bundle& bundle, const Host& host,
                                        const LauncherOptions& options,
                                        const Strings& architectures) {
  const Manifest& manifest = bundle.manifest();
  const auto tail_for = [&](const Entry& program, const CachePaths& cache) {
    const auto set = manifest.programs.find(program.path);
    if (set == manifest.programs.end()) return std::string();  // The program is static.
    return program_tail(program, manifest.library_sets[set->second], manifest, host, cache);
  };
  const auto wanted = [&](const Entry& entry) {
    return entry.path != layout::probe && !is_within(entry.path, layout::licences) &&
           !is_for_another_gpu(entry, architectures);
  };
  auto workspace =
      prepare(bundle, options.no_cache,
              {host.boot_id, tail_for, progress_bar("unpacking", true), print_warning, wanted});
  clear_status();
  if (options.keep) print_note("keeping the unpacked tests, until you remove " + workspace->keep());
  return workspace;
}

std::string output_folder_of(const Workspace& workspace, const LauncherOptions& options) {
  return options.output_folder ? real_path(*options.output_folder) : workspace.output_folder();
}

}  // namespace

std::unique_ptr<Workspace> unpack_probe(const Bundle& bundle, const Host& host, bool no_cache) {
  const Manifest& manifest = bundle.manifest();
  const auto tail_for = [&](const Entry& probe, const CachePaths& cache) {
    if (manifest.library_sets.empty()) return std::string();
    return program_tail(probe, set_for_probe(manifest.library_sets.front()), manifest, host, cache);
  };
  const auto wanted = [](const Entry& entry) {
    return entry.reason == Reason::loader ||
           is_needed_by_the_driver(
               entry.path, entry.reason == Reason::glibc || entry.reason == Reason::interpreter);
  };
  return prepare(bundle, no_cache, {host.boot_id, tail_for, {}, {}, wanted});
}

Unpacked::Unpacked(const Bundle& bundle, const Host& host, const LauncherOptions& options,
                   const Strings& architectures)
    : workspace(unpack_tests(bundle, host, options, architectures)),
      relocation(bundle.manifest(), *workspace, output_folder_of(*workspace, options)) {
  const Manifest& manifest = bundle.manifest();
  const TestFolders folders{workspace->path_of(layout::root), workspace->path_of(layout::kernels),
                            output_folder_of(*workspace, options)};
  site = {[tree = workspace.get()](const std::string& entry) { return tree->path_of(entry); },
          environment_for_tests(manifest, folders, relocation.forward()), relocation.forward(),
          relocation.outside(), host.python.path};
  Environment& environment = site.environment;
  if (manifest.python.scripts_on_path) {
    environment.set("PATH", sformat("{}:{}", environment.get("PATH").value_or("/usr/bin:/bin"),
                                    parent_of(workspace->path_of(layout::interpreter))));
  }
  // The runner has applied these variables, so the test programs must not apply them again.
  if (options.action != LauncherOptions::Action::exec) {
    for (const char* name : {"GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX", "GTEST_FAIL_FAST"}) {
      environment.unset(name);
    }
    if (!options.selection.gtest_filter.empty()) environment.unset("GTEST_FILTER");
  }
}

}  // namespace kpack
