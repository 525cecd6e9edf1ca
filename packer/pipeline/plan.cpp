// The packer is a pipeline. Each stage takes constant inputs and returns a value, and no stage
// changes what another has returned. docs/architecture.md follows one pack through the stages.
#include "pipeline/plan.hpp"

#include "files/select_files.hpp"
#include "gpu/inspect_gpu.hpp"
#include "gpu/prune.hpp"
#include "libraries/libraries.hpp"
#include "paths/map_paths.hpp"
#include "pipeline/assemble.hpp"
#include "pipeline/choose_part.hpp"
#include "pipeline/identify_suites.hpp"
#include "sources/discover.hpp"
#include "trace/trace_suites.hpp"

namespace kpack {
namespace {

// To run the tests, it must be known which they are. So two of the later stages run early too, and
// their warnings wait for their proper turn.
TracedOpens trace_tests(const Options& options, const Sources& sources, const FileSet& files,
                        const HeldNames& held, const Diagnostics& diagnostics) {
  if (!options.trace) return {};
  if (options.dry_run) {
    diagnostics.warn("--dry-run runs no test, so what --trace would add is not shown");
    return {};
  }
  const Libraries libraries = resolve_libraries(options, sources, files, held, {}, {});
  return trace_suites(options, sources, libraries, identify_suites(options, sources, libraries, {}),
                      diagnostics);
}

// -k and -m may depend on a program's framework and on its need for a GPU. So the stages that find
// those run early too, in silence.
std::vector<Suite> survey_suites(const Options& options, const Sources& sources) {
  const FileSet files = select_files(options, sources, {});
  const HeldNames held = find_held_names(sources, options.environment, files);
  const Libraries libraries = resolve_libraries(options, sources, files, held, {}, {});
  const Suites suites = identify_suites(options, sources, libraries, {});
  // --arch is a demand only on the tests of the part.
  Options lenient = options;
  lenient.architectures.clear();
  const GpuInfo gpu = inspect_gpu(lenient, sources, libraries, suites, {});
  std::vector<Suite> found;
  for (std::size_t place = 0; place < suites.tests.size(); ++place)
    found.emplace_back(suites.tests[place].suite).gpu = gpu.needs.at(place);
  return found;
}

}  // namespace

PlannedBundle make_plan(const Options& options, const OwnFiles& own,
                        const Diagnostics& diagnostics) {
  // Find the tests and the roots of their files, building them first if need be.
  Sources all = discover(options, own, preview_files, diagnostics);

  // Keep the tests that -k, -m and --target ask for, and see that they are built.
  const Sources sources =
      choose_part(options, std::move(all), std::bind_front(survey_suites, options), diagnostics);

  // Take every file under the roots, except those that a rule leaves out.
  const FileSet selected = select_files(options, sources, diagnostics);

  // Collect the names and paths that those files and the tests' commands hold.
  const HeldNames held = find_held_names(sources, options.environment, selected);

  // With --trace, run the tests in place and see what they open. They may change their own files.
  const TracedOpens traced = trace_tests(options, sources, selected, held, diagnostics);
  const std::optional<FileSet> after_trace =
      options.trace ? std::optional(selected.refreshed()) : std::nullopt;
  const FileSet& files = after_trace ? *after_trace : selected;

  // Add the libraries that each program loads.
  const Libraries libraries = resolve_libraries(options, sources, files, held, traced, diagnostics);

  // Tell the tests from their helpers, and find each test's framework.
  const Suites suites = identify_suites(options, sources, libraries, diagnostics);

  // Read the device code, add the GPU libraries' side files, and see which GPUs each test needs.
  const GpuInfo gpu = inspect_gpu(options, sources, libraries, suites, diagnostics);

  // With --prune, find the code in vendors' libraries that no architecture of --arch can use.
  const PrunedLibraries pruned = prune_libraries(options, sources, gpu, diagnostics);

  // Say where the build machine's paths lead, and note what lies around the roots.
  const Paths paths = map_paths(options, sources, gpu.files, held, traced);

  // Write all that into a manifest and a list of files.
  return {sources, assemble(options, own, sources, files, libraries, suites, gpu, pruned, paths)};
}

}  // namespace kpack
