#include "trace/in_place.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/layout.hpp"
#include "run/runner.hpp"

namespace kpack {
namespace {

// A Python suite reports through kpack's plugin, which the build machine's Python must load too.
// Writes that into `folder`, and returns the script to start.
std::string write_python_starter(const Plan& plan, const Sources& sources,
                                 const std::string& folder) {
  const std::string starter = join_path(folder, layout::python_starter);
  make_folders(starter);
  make_link(sources.top, join_path(folder, layout::root));
  const Fd settings = Fd::open(join_path(parent_of(starter), "settings"), O_WRONLY | O_CREAT);
  for (const auto& [entry, source] : plan.items) {
    if (!source.path.empty() || !entry.is_file()) continue;
    if (matches_glob(std::string(layout::loader) + "/*.py", entry.path))
      Fd::open(join_path(starter, name_of(entry.path)), O_WRONLY | O_CREAT).write(source.bytes);
    for (const auto& line : entry.path == join_path(layout::python, "settings")
                                ? split(source.bytes, "\n")
                                : Strings{}) {
      if (line.starts_with("for-")) settings.write(line + "\n");
    }
  }
  return starter;
}

}  // namespace

TestSite site_in_place(const Options& options, const Sources& sources, const std::string& output) {
  const auto kernels = std::ranges::find(sources.roots, Root::Kind::kernels, &Root::kind);
  std::string kernel_folder = kernels == sources.roots.end() ? output : real_path(kernels->path);
  if (!is_folder(kernel_folder)) kernel_folder = parent_of(kernel_folder);
  const auto path_of = [&sources](const std::string& entry) {
    const auto known = sources.in_place.find(entry);
    if (known != sources.in_place.end()) return known->second;
    return is_within(entry, layout::root)
               ? normal_path(join_path(sources.top, relative_path(entry, layout::root)))
               : "/" + layout::inner_path(entry);
  };
  const Manifest settings{.environment = variables_of(options),
                          .gpu = {.accelerators = options.config.accelerators}};
  return {.path_of = path_of,
          .environment = environment_for_tests(settings, {sources.top, kernel_folder, output}),
          .host_python = path_of(layout::interpreter)};
}

std::map<std::string, Outcome> run_in_place(const Options& options, const Sources& sources,
                                            const Plan& plan) {
  const Manifest& manifest = plan.manifest;
  const ScratchFolder output;
  const ScratchFolder scratch;
  TestSite site = site_in_place(options, sources, output.path());
  site.path_of =
      [others = site.path_of,
       starter = write_python_starter(plan, sources, scratch.path())](const std::string& entry) {
        return entry == layout::python_starter ? starter : others(entry);
      };
  std::vector<SuiteOutline> outlines;
  outlines.reserve(manifest.suites.size());
  for (const Suite& suite : manifest.suites) outlines.push_back(outline_of(suite));
  const auto command_for = [&](std::size_t place, bool only_to_list) {
    return test_command(manifest.suites[place], site, {}, only_to_list);
  };

  std::map<std::string, Outcome> outcomes;
  const auto note = [&](const Event& event) {
    if (const auto* test = std::get_if<CaseFinished>(&event))
      outcomes[printable(test->id())] = test->result.outcome;
  };
  const RunFinished end =
      run_suites(outlines, {.command_for = command_for, .scratch_folder = scratch.path()},
                 Selection(SelectionOptions{}), {}, note);
  if (!end.stopped_by.empty())
    throw Error("the check was stopped by " + end.stopped_by,
                "the bundle is written, and is not checked");
  return outcomes;
}

}  // namespace kpack
