// Makes the run's tree in three steps: it unpacks the files, appends the loader's plan to each
// program, and applies the bundle's PathMap (see docs/projects.md).
#include "prepare/unpacked.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/bytes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "gpu/architecture.hpp"
#include "host/requirements.hpp"
#include "loader/plan.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

using loader::Tag;

class PlanWriter {
 public:
  PlanWriter(const Entry& program, const std::string& tree)
      : program_folder_(parent_of(program.path)), tree_(tree) {
    append_text(bytes_, locate(layout::shim));
  }

  void add(Tag tag, std::string_view value) { add(tag, {}, value); }

  void add(Tag tag, std::string_view key, std::string_view value) {
    append(bytes_, tag);
    append_text(bytes_, key);
    append_text(bytes_, value);
  }

  // Each run has a new folder, so a file in that folder is given relative to the program.
  [[nodiscard]] std::string locate(std::string_view entry) const {
    return layout::is_per_run(entry) ? relative_path(entry, program_folder_)
                                     : join_path(tree_, entry);
  }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::string program_folder_;
  const std::string& tree_;
  std::string bytes_;
};

Tag tag_for(Binding::Match match) {
  if (match == Binding::Match::ending) return Tag::ending;
  return match == Binding::Match::by_search ? Tag::searched_name : Tag::name;
}

void add_bindings(PlanWriter& plan, const LibrarySet& set, const LibraryChoice& choice) {
  for (const Binding& binding : set.bindings) {
    const auto on_host = choice.from_host.find(binding.path);
    const std::string path =
        on_host != choice.from_host.end() ? on_host->second : plan.locate(binding.path);
    if (path.empty()) continue;
    if (!binding.requester.empty()) plan.add(Tag::requester, plan.locate(binding.requester));
    plan.add(tag_for(binding.match), binding.name, path);
    // A program may open a library by its path on the build machine. The packer binds those paths
    // for most libraries, but not for a library that is chosen here, on the host.
    const bool chosen_here = binding.group != Binding::Group::ordinary || !binding.version.empty();
    if (chosen_here && is_within(binding.path, layout::system)) {
      plan.add(Tag::name, "/" + layout::inner_path(binding.path), path);
    }
  }
}

void add_locales(PlanWriter& plan, const LibrarySet& set, const LibraryChoice& choice) {
  plan.add(Tag::name, loader::preload_name, plan.locate(layout::preload));
  plan.add(choice.host_glibc ? Tag::spare_locales : Tag::locales, plan.locate(layout::locales));
  if (!choice.host_glibc && !set.gconv.empty()) plan.add(Tag::gconv, plan.locate(set.gconv));
}

void add_redirection(PlanWriter& plan, const Manifest& manifest, const CachePaths& cache) {
  plan.add(Tag::name, loader::redirector_name, plan.locate(layout::redirector));
  plan.add(Tag::cache, parent_of(cache.runs));
  // In this order, a path comes before any that it lies within.
  const std::map<std::string, std::string, std::greater<>> moved(manifest.paths.entries.begin(),
                                                                 manifest.paths.entries.end());
  for (const auto& [path, entry] : moved) {
    plan.add(Tag::moved, path, plan.locate(entry));
    plan.add(Tag::folder, path + "/", plan.locate(entry) + "/");
  }
}

// Returns the bytes to append to `program` so that it starts through the shim on this host: see
// loader/plan.hpp. The bytes count towards the program's name in the cache, so hosts that
// share a cache never get each other's choice of libraries.
std::string program_tail(const Entry& program, const LibrarySet& set, const Manifest& manifest,
                         const Host& host, const CachePaths& cache) {
  const LibraryChoice choice = choose_libraries(set, host);

  PlanWriter plan(program, cache.tree);
  plan.add(Tag::runs, cache.runs + "/");
  plan.add(Tag::loader, choice.host_glibc ? host.loader : plan.locate(set.loader));
  plan.add(Tag::audit_module, plan.locate(layout::audit_module));
  Strings folders = host.toolkit_folders;
  folders.insert(folders.end(), host.library_folders.begin(), host.library_folders.end());
  plan.add(Tag::search_path, join(folders, ":"));
  plan.add(Tag::host_folders, join(host.library_folders, ":"));
  // With an audit module, ld.so sizes static TLS before it has seen the libraries, so a library
  // with much TLS (jemalloc, TSan) would not load. 512 is the tunable's default.
  if (set.tls_bytes > 0) {
    plan.add(Tag::tunables, sformat("glibc.rtld.optional_static_tls={}", set.tls_bytes + 512));
  }
  add_bindings(plan, set, choice);
  for (const auto& [name, library] : host.toolkit) plan.add(Tag::searched_name, name, library.path);
  if (layout::is_interpreter(program.path)) plan.add(Tag::python, "");
  Strings preloads;
  if (set.uses_locales) {
    add_locales(plan, set, choice);
    preloads.emplace_back(loader::preload_name);
  }
  if (std::binary_search(manifest.paths.redirected.begin(), manifest.paths.redirected.end(),
                         program.path)) {
    add_redirection(plan, manifest, cache);
    preloads.emplace_back(loader::redirector_name);
  }
  // ASan aborts unless its runtime is the first library. The redirector expects its own name to
  // come last.
  if (!preloads.empty()) plan.add(Tag::preloads, trim(set.sanitizer + " " + join(preloads, " ")));
  return plan.bytes();
}

std::optional<MountNamespace> make_namespace(const Manifest& manifest, const Workspace& workspace,
                                             const std::string& output) {
  if (manifest.paths.redirected.empty() ||
      Environment::inherited().get("KPACK_NO_NAMESPACE").value_or("0") != "0") {
    return std::nullopt;
  }
  MountPlan plan{
      {}, {workspace.cache().path, output}, join_path(workspace.scratch_folder(), "mount")};
  for (const auto& [path, entry] : manifest.paths.entries) {
    if (is_folder(workspace.path_of(entry)))
      plan.mounts.push_back({workspace.path_of(entry), path});
  }
  make_folder(plan.staging);
  return plan.mounts.empty() ? std::nullopt : MountNamespace::make(plan);
}

// Replaces the file, since it may be a hard link into the cache, which must not change.
template <typename Change>
void rewrite(const std::string& path, const Change& change) {
  const Fd original = Fd::open(path);
  const std::string text = change(original.read_at(0, original.size()));
  remove_tree(path);
  Fd copy = Fd::open(path, O_WRONLY | O_CREAT | O_EXCL);
  copy.write(text);
  copy.set_mode(original.status().st_mode & 0777U);
  copy.close();
}

// Returns `script` with `python` on its #! line. Options after the interpreter's name are kept.
std::string with_interpreter(const std::string& script, const std::string& python) {
  const std::size_t line_end = std::min(script.find('\n'), script.size());
  const std::size_t name = script.rfind("python", line_end);
  return "#!" + python + script.substr(std::min(script.find_first_of(" \t", name), line_end));
}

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

// Maps the build machine's paths, and rewrites the scripts. No mount may hide the folder `output`.
void Unpacked::relocate(const Manifest& manifest, const std::string& output) {
  if (manifest.paths.entries.empty() && manifest.python.scripts.empty()) return;
  namespace_ = make_namespace(manifest, *workspace, output);
  // A script may have the build path unquoted, so the new path must need no quotes. Where the run's
  // folder would, an alias under /proc stands in for it.
  const std::string real_folder = parent_of(workspace->path_of(layout::root));
  const bool needs_no_quotes = shell_quote(real_folder) == real_folder &&
                               real_folder.find_first_of(":,%@") == std::string::npos;
  run_folder_ = Fd::open(real_folder, O_PATH);
  const std::string alias =
      sformat("/proc/{}/fd/{}", read_link("/proc/self").value_or("self"), run_folder_.get());
  const std::string& run = needs_no_quotes || namespace_ ? real_folder : alias;
  for (const auto& [path, entry] : manifest.paths.entries) {
    const bool is_mounted = namespace_ && is_folder(workspace->path_of(entry));
    if (needs_no_quotes || !is_mounted) site.for_tests.add(path, join_path(run, entry));
  }
  paths_back = site.for_tests.reversed();
  for (const auto& [path, entry] : manifest.paths.entries) {
    site.for_runner.add(path, workspace->path_of(entry));
    paths_back.add(workspace->path_of(entry), path);
  }
  for (const auto& entry : manifest.paths.rewritten) {
    rewrite(workspace->path_of(entry),
            [&](const auto& text) { return site.for_tests.apply(text); });
  }
  constexpr std::size_t longest_folder = 90;  // Before Linux 5.1, a #! line may have 127 bytes.
  const std::string python =
      join_path(needs_no_quotes && real_folder.size() <= longest_folder ? real_folder : alias,
                layout::interpreter);
  for (const auto& entry : manifest.python.scripts) {
    rewrite(workspace->path_of(entry),
            [&](const auto& text) { return with_interpreter(text, python); });
  }
}

Unpacked::Unpacked(const Bundle& bundle, const Host& host, const LauncherOptions& options,
                   const Strings& architectures)
    : workspace(unpack_tests(bundle, host, options, architectures)) {
  const Manifest& manifest = bundle.manifest();
  const TestFolders folders{
      workspace->path_of(layout::root), workspace->path_of(layout::kernels),
      options.output_folder ? real_path(*options.output_folder) : workspace->output_folder()};
  relocate(manifest, folders.output);
  site.path_of = [tree = workspace.get()](const auto& entry) { return tree->path_of(entry); };
  site.host_python = host.python.path;
  Environment& environment = site.environment =
      environment_for_tests(manifest, folders, site.for_tests);
  if (manifest.python.scripts_on_path) {
    environment.set("PATH", sformat("{}:{}", environment.get("PATH").value_or("/usr/bin:/bin"),
                                    parent_of(workspace->path_of(layout::interpreter))));
  }
  // The runner has applied these variables, so the test programs must not apply them again.
  if (options.action != LauncherOptions::Action::exec) {
    for (const char* name : {"GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX", "GTEST_FAIL_FAST"})
      environment.unset(name);
    if (!options.selection.gtest_filter.empty()) environment.unset("GTEST_FILTER");
  }
}

}  // namespace kpack
