// `kpack bundle`: plans the bundle, writes it, and says what it holds.
#include <chrono>
#include <map>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "cli/check.hpp"
#include "cli/commands.hpp"
#include "options/load.hpp"
#include "output/depfile.hpp"
#include "output/wheel.hpp"
#include "pipeline/plan.hpp"
#include "report/contents.hpp"
#include "report/terminal.hpp"
#include "run/selectors.hpp"

namespace kpack {
namespace {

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

void check_pruning(const Options& options) {
  if (options.prune && options.architectures.empty()) {
    throw usage_error("--prune needs --arch, which names the GPUs whose code is to stay",
                      "add a list such as --arch sm_90, or the key arch in kpack.toml");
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
  for (const auto& [path, rule, placeholder] : planned.plan.manifest.omissions) {
    if (rule == OmissionRule::python_module) {
      if (name_of(path) != "test") by_rule[rule].push_back(name_of(path));  // Python's own tests.
    } else if (rule != OmissionRule::not_named && rule != OmissionRule::program) {
      // Most of what those two rules list is never needed.
      by_rule[rule].push_back(is_within(path, layout::above)
                                  ? shown_path(planned.plan.manifest.paths.origin_of(path))
                                  : layout::inner_path(path));
    }
  }
  Strings lines;
  for (const auto& [rule, paths] : by_rule) {
    const bool is_private = rule == OmissionRule::credential || rule == OmissionRule::ignored;
    lines.push_back(sformat("{} ({})", some_of(paths, is_private ? 20 : 3), text_of(rule).what));
  }
  if (!lines.empty()) print_topic("left out", lines);
}

}  // namespace

void bundle_command(const Options& flags, const OwnFiles& own) {
  const Options options = load_options(flags);
  check_pruning(options);
  check_paths(options);
  for (const auto& text : {options.keywords, options.labels}) const Expression checked(text);
  check_output(options);
  const auto began = std::chrono::steady_clock::now();
  const PlannedBundle planned =
      make_plan(options, own, {[](const auto& line) { print_line(line); }, print_warning});
  const Plan& plan = planned.plan;
  const Cpu& cpu = planned.sources.elf_files->cpu();
  const auto wheel = options.wheel ? std::optional(name_wheel(plan.manifest, cpu)) : std::nullopt;

  std::vector<Entry> entries;
  entries.reserve(plan.items.size());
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
