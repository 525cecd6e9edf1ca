// Makes the run's tree in three steps: it unpacks the files, with the loader's plan appended to
// each program, makes the build machine's paths work (old_paths.hpp), and sets the tests'
// variables.
#include "prepare/unpacked.hpp"

#include <unistd.h>

#include <algorithm>
#include <exception>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/wire.hpp"
#include "bundle/layout.hpp"
#include "gpu/architecture.hpp"
#include "gpu/vendor.hpp"
#include "loader/launch.hpp"
#include "loader/run_table.hpp"
#include "prepare/cores.hpp"
#include "prepare/placeholders.hpp"
#include "prepare/program_plan.hpp"
#include "prepare/python_setup.hpp"
#include "process/spawn.hpp"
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

bool is_for_tests(const Entry& entry) {
  return entry.path != layout::probe && !is_within(entry.path, layout::licences);
}

// Returns whether every run puts `entry` into the library tree, whichever GPUs it finds.
bool is_library_for_any_gpu(const Entry& entry) {
  const auto is_named_for = [&](const Vendor& vendor) {
    return !vendor.architectures.named_in(relative_path(entry.path, parent_of(entry.cause)))
                .empty();
  };
  return is_for_tests(entry) && !layout::is_per_run(entry.path) &&
         (entry.reason != Reason::companion || std::ranges::none_of(vendors(), is_named_for));
}

EditFor edits_for_tests(const Manifest& manifest, const Host& host) {
  return [&](const Entry& program, const CachePaths& cache) {
    const auto set = manifest.programs.find(program.path);
    if (set == manifest.programs.end()) return ProgramEdit{};  // The program is static.
    return edit_for_program(program, manifest.library_sets[set->second], host, cache);
  };
}

std::unique_ptr<Workspace> unpack_tests(const Bundle& bundle, const Host& host,
                                        const LauncherOptions& options,
                                        const Strings& architectures,
                                        const std::vector<Omission>& omissions) {
  const Manifest& manifest = bundle.manifest();
  const auto wanted = [&](const Entry& entry) {
    return is_for_tests(entry) && !is_for_another_gpu(entry, architectures);
  };
  auto workspace = prepare(bundle, options.no_cache,
                           {.boot_id = host.boot_id,
                            .edit_for = edits_for_tests(manifest, host),
                            .progress = progress_bar("unpacking", true),
                            .warn = print_warning,
                            .wanted = wanted,
                            .extras = OldPaths::extras_for(manifest, omissions)});
  clear_status();
  if (options.keep) print_note("keeping the unpacked tests, until you remove " + workspace->keep());
  return workspace;
}

// libc and the sanitizers read these files by their own system calls, past the redirector.
void add_variables_for_runtimes(const Manifest& manifest, const Workspace& workspace,
                                Environment& environment) {
  const auto set_default = [&](const char* name, const std::string& entry) {
    if (!environment.find(name)) environment.set(name, workspace.path_of(entry));
  };
  const auto zones = manifest.paths.entries.find(layout::time_zones);
  if (zones != manifest.paths.entries.end()) set_default("TZDIR", zones->second);
  if (!is_file(workspace.path_of(layout::symbolizer))) return;
  for (const char* name : {"ASAN_SYMBOLIZER_PATH", "LSAN_SYMBOLIZER_PATH", "MSAN_SYMBOLIZER_PATH",
                           "TSAN_SYMBOLIZER_PATH", "UBSAN_SYMBOLIZER_PATH"})
    set_default(name, layout::symbolizer);
}

}  // namespace

std::unique_ptr<Workspace> unpack_probe(const Bundle& bundle, const Host& host, bool no_cache) {
  const Manifest& manifest = bundle.manifest();
  const auto edit_for = [&](const Entry& probe, const CachePaths& cache) {
    if (manifest.library_sets.empty()) return ProgramEdit{};
    return edit_for_program(probe, set_for_probe(manifest.library_sets.front()), host, cache);
  };
  const auto wanted = [](const Entry& entry) {
    return entry.reason == Reason::loader ||
           is_needed_by_the_driver(
               entry.path, entry.reason == Reason::glibc || entry.reason == Reason::interpreter);
  };
  return prepare(
      bundle, no_cache,
      {.boot_id = host.boot_id, .edit_for = edit_for, .wanted = wanted, .is_for_tests = false});
}

// The largest library stands for them all, since looking at every file would slow a warm run.
std::unique_ptr<HeadStart> start_unpacking_libraries(const Bundle& bundle, const Host& host,
                                                     const Workspace& of_probe) {
  constexpr std::uint64_t smallest_worth_a_process = 16'000'000;
  const Entry* largest = nullptr;
  for (const Entry& entry : bundle.index().entries) {
    if (entry.kind == EntryKind::library &&
        entry.size > (largest != nullptr ? largest->size : smallest_worth_a_process) &&
        is_library_for_any_gpu(entry))
      largest = &entry;
  }
  if (largest == nullptr || !of_probe.cache().is_shared || of_probe.has_stored(*largest))
    return nullptr;
  return std::make_unique<HeadStart>([&](const Progress& progress) {
    const Workspace filled(of_probe.cache(), bundle,
                           {.boot_id = host.boot_id,
                            .edit_for = edits_for_tests(bundle.manifest(), host),
                            .progress = progress,
                            .wanted = is_library_for_any_gpu,
                            .size_limit = cache_size_limit(Environment::inherited()),
                            .is_for_tests = false});
  });
}

Unpacked::Unpacked(const Bundle& bundle, const Host& host, const LauncherOptions& options,
                   const Strings& architectures)
    : Unpacked(bundle, host, options, architectures,
               omissions_with_placeholders(bundle.manifest())) {}

Unpacked::~Unpacked() {
  if (std::uncaught_exceptions() == 0 && !may_have_left_processes()) workspace->give_tree_back();
}

Unpacked::Unpacked(const Bundle& bundle, const Host& host, const LauncherOptions& options,
                   const Strings& architectures, std::vector<Omission> omissions)
    : keep_limits(kpack::keep_limits(Environment::inherited())),
      workspace(unpack_tests(bundle, host, options, architectures, omissions)),
      old_paths(bundle.manifest(), *workspace, host, options, std::move(omissions)),
      clock(workspace->scratch_folder()) {
  const Manifest& manifest = bundle.manifest();
  const auto plain_path_of = [&](const char* entry) {
    return join_path(old_paths.plain_path(), entry);
  };
  const TestFolders folders{plain_path_of(layout::root), plain_path_of(layout::kernels),
                            options.output_folder ? real_path(*options.output_folder)
                                                  : join_path(old_paths.plain_path(),
                                                              name_of(workspace->output_folder()))};
  site = {[tree = workspace.get()](const auto& entry) { return tree->path_of(entry); },
          environment_for_tests(manifest, folders),
          old_paths.to_old(),
          old_paths.to_new(),
          {plain_path_of(loader::starter_name), loader::start_command},
          host.python.path};
  Environment& environment = site.environment;
  set_up_python(bundle, *workspace, host, old_paths.plain_path(), environment);
  if (is_folder(workspace->path_of(layout::tools_on_path))) {
    environment.set("PATH", plain_path_of(layout::tools_on_path) + ":" +
                                environment.get("PATH").value_or("/usr/bin:/bin"));
  }
  add_variables_for_runtimes(manifest, *workspace, environment);
  // The runner has applied these variables, so the test programs must not apply them again.
  if (!options.is_attached()) {
    for (const char* name : {"GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX", "GTEST_FAIL_FAST",
                             "GTEST_OUTPUT", "XML_OUTPUT_FILE"})
      environment.unset(name);
    if (!options.selection.gtest_filter.empty()) environment.unset("GTEST_FILTER");
  }
  environment.unset(wire::private_output_variable);
  // A run of tests does this itself, so that the warning reaches its reports.
  if (options.cores && options.is_attached()) {
    if (const auto warning = allow_cores()) print_warning(*warning);
  }
  ready_at = clock.now();
}

}  // namespace kpack
