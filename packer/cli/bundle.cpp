// `kpack bundle`: plans the bundle, writes it, and for --check runs it.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "cli/commands.hpp"
#include "model/vendor_packing.hpp"
#include "options/load.hpp"
#include "output/depfile.hpp"
#include "output/wheel.hpp"
#include "pipeline/plan.hpp"
#include "process/mount_namespace.hpp"
#include "report/contents.hpp"
#include "report/terminal.hpp"
#include "sources/cmake/build_tree.hpp"
#include "trace/trace_suites.hpp"

namespace kpack {
namespace {

// Says whether the host's own programs need `folder`, so that it cannot be hidden.
bool is_of_the_system(const std::string& folder) {
  return matches_any(
      {"/", "/tmp", "/var", "/var/tmp", "/usr", "/usr/local", "/etc", "/etc/*", "/bin", "/usr/bin",
       "/usr/share", "/lib", "/lib64", "/usr/lib", "/usr/lib64", "*/lib/*-linux-gnu"},
      folder);
}

std::set<std::string> project_folders(const Options& options, const Sources& sources) {
  std::set<std::string> folders(sources.source_folders.begin(), sources.source_folders.end());
  for (const Root& root : sources.roots) {
    if (root.kind == Root::Kind::imported) continue;
    const std::string folder =
        is_folder(root.path) ? real_path(root.path) : parent_of(real_path(root.path));
    folders.insert(folder);
    // The tests may reach further into the project than they were packed with.
    if (const auto tree = BuildTree::around(folder))
      folders.insert({tree->folder, try_real_path(tree->source()).value_or("/")});
  }
  if (!options.config_path.empty()) folders.insert(parent_of(real_path(options.config_path)));
  for (std::string folder = sources.top; folder.size() > 1; folder = parent_of(folder)) {
    if (status_of(join_path(folder, ".git"))) folders.insert(folder);
  }
  return folders;
}

Strings folders_to_hide(const Options& options, const PlannedBundle& planned) {
  std::set<std::string> folders = project_folders(options, planned.sources);
  for (const Item& item : planned.plan.items) {
    if (item.entry.kind != EntryKind::library || !is_within(item.entry.path, layout::system))
      continue;
    const std::string folder = parent_of(item.source.path);
    if (matches_any({"/usr/lib/*", "/usr/lib64/*", "/lib/*", "/lib64/*"}, folder + "/")) continue;
    folders.insert(is_toolkit_folder(parent_of(folder)) ? parent_of(folder) : folder);
  }
  Strings outermost;
  for (const auto& folder : folders) {
    const auto is_above = [&](const auto& other) { return is_within(folder, other); };
    if (!is_of_the_system(folder) && std::ranges::none_of(outermost, is_above))
      outermost.push_back(folder);
  }
  return outermost;
}

// Where no folder can be hidden, the run is watched for opening anything in those folders.
Ending run_watched(const Command& command, const Strings& hidden, const Strings& kept) {
  Trace trace = trace_opens(command, 0, Streams::ours);
  Strings used;
  for (const auto& [program, paths] : trace.opened) {
    for (const auto& path : paths) {
      const auto is_above = [&](const auto& folder) { return is_within(real_path(path), folder); };
      if (std::ranges::any_of(hidden, is_above) && std::ranges::none_of(kept, is_above))
        used.push_back(shown_path(path));
    }
  }
  if (used.empty()) return trace.ending;
  throw Error("the bundle is not self-contained: its tests opened " + some_of(used),
              "add those with --data or --lib");
}

// Runs the new bundle without the folders that it was made from. Throws unless the tests pass.
void check_bundle(const Options& options, const PlannedBundle& planned) {
  const ScratchFolder scratch(Environment::inherited().get("TMPDIR").value_or("/var/tmp"));
  const std::string folder = real_path(scratch.path());
  const std::string bundle = real_path(options.output);
  const Strings hidden = folders_to_hide(options, planned);
  MountPlan mounts{{}, {folder}, join_path(folder, "mount")};
  for (const auto& path : hidden) mounts.mounts.push_back({"", path});
  make_folder(mounts.staging);
  const auto space = MountNamespace::make(mounts);

  // The bundle may lie in a hidden folder, so it is started through a descriptor.
  const Fd file = Fd::open(bundle);
  fcntl(file.get(), F_SETFD, 0);
  Command command{{sformat("/proc/self/fd/{}", file.get()), "-q", "--allow-no-gpu"},
                  Environment::inherited(),
                  folder};
  command.environment.set("KPACK_CACHE_DIR", join_path(folder, "cache"));
  Strings shown;
  for (const auto& path : hidden) shown.push_back(shown_path(path));
  print_line(sformat("checking it with {} {}", some_of(shown),
                     space ? "hidden" : "watched, as no mount namespace is allowed here"));
  if (space) {
    command.namespaces = space->descriptors();
  } else {
    command.environment.set("LSAN_OPTIONS", "detect_leaks=0");
  }
  const Ending ending =
      space ? run_attached(command) : run_watched(command, hidden, {folder, bundle});
  if (ending.exited_with(0)) return print_line("the check passed");
  if (ending.exited_with(exit_code::nothing_ran))
    return print_warning("every test was skipped, so the check shows only that they start");
  throw Error(sformat("the check failed: {} {}", options.output, ending.describe()),
              "if the tests pass in place, add what they lack with --data, --lib or --trace");
}

void check_output(const Options& options) {
  const std::string& path = options.output;
  if (path.ends_with('/') || (status_of(path) && !is_file(path))) {
    throw Error(sformat("the output {} is not a file", shell_quote(path)),
                "give -o the name of a file");
  }
  if (options.wheel && path.ends_with(".whl")) {
    throw Error("-o names the bundle and its command, and a wheel's name follows from its contents",
                "leave out .whl: the wheel is written beside the bundle");
  }
  if (link_status_of(path) && !options.force && !is_bundle(path)) {
    throw Error(sformat("{} is there already, and is not a bundle", path),
                "choose another name with -o, or replace it with --force");
  }
}

std::uint64_t write_output(const Options& options, const Plan& plan, std::string_view launcher) {
  make_folders(parent_of(options.output));
  AtomicFile output(options.output, 0777);
  write_bundle(output.file(), launcher, plan, options.level, progress_bar("packing", false),
               options.output);
  const std::uint64_t size = output.file().size();
  // Like a compiler, kpack does not wait for the disk. A bundle that a power cut damaged says so.
  output.commit(AtomicFile::Sync::no);
  return size;
}

void print_choices(const PlannedBundle& planned) {
  Strings imported;
  for (const Root& root : planned.sources.roots) {
    if (root.kind == Root::Kind::imported) imported.push_back(shown_path(root.path));
  }
  if (!imported.empty()) print_topic("also taken", {some_of(imported, 12)});

  std::map<OmissionRule, Strings> by_rule;
  for (const auto& [path, rule] : planned.plan.manifest.omissions)
    by_rule[rule].push_back(layout::inner_path(path));
  Strings lines;
  for (const auto& [rule, paths] : by_rule)
    lines.push_back(sformat("{} ({})", some_of(paths, 3), text_of(rule).what));
  if (!lines.empty()) print_topic("left out", lines);
}

}  // namespace

void bundle_command(const Options& flags, const OwnFiles& own) {
  const Options options = load_options(flags);
  check_paths(options);
  check_output(options);
  const auto began = std::chrono::steady_clock::now();
  const PlannedBundle planned =
      make_plan(options, own, {[](const auto& line) { print_line(line); }, print_warning});
  const Plan& plan = planned.plan;
  const Cpu& cpu = planned.sources.elf_files->cpu();
  const auto wheel = options.wheel ? std::optional(name_wheel(plan.manifest, cpu)) : std::nullopt;

  std::vector<Entry> entries;
  std::uint64_t unpacked_size = 0;
  for (const Item& item : plan.items) unpacked_size += entries.emplace_back(item.entry).size;

  if (options.dry_run) {
    print_line(sformat("would pack {} into {}; nothing was written", human_size(unpacked_size),
                       options.output));
  } else {
    const std::uint64_t size = write_output(options, plan, own.programs.at(&cpu).launcher);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - began;
    print_line(sformat("wrote {}: {}, from {}, in {:.1f} s", options.output, human_size(size),
                       human_size(unpacked_size), elapsed.count()));
  }
  print_contents(plan.manifest, entries, options.dry_run ? Detail::full : Detail::summary);
  print_choices(planned);
  if (options.check && !options.dry_run) check_bundle(options, planned);
  if (wheel) {
    const std::string path = join_path(parent_of(options.output), wheel->file_name());
    if (!options.dry_run) write_wheel(*wheel, options.output, path);
    print_line(sformat("{} {}, which installs the command {}",
                       options.dry_run ? "would write" : "wrote", path, name_of(options.output)));
  }
  if (!options.dry_run && !options.depfile.empty()) write_depfile(options, planned.sources, plan);
}

}  // namespace kpack
