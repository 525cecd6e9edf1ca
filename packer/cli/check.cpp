#include "cli/check.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "model/vendor_packing.hpp"
#include "process/mount_namespace.hpp"
#include "report/terminal.hpp"
#include "sources/cmake/build_tree.hpp"
#include "trace/in_place.hpp"
#include "trace/tracer.hpp"

namespace kpack {
namespace {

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
    if (!is_shared_folder(folder) && std::ranges::none_of(outermost, is_above))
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
      if (is_file(path) && std::ranges::any_of(hidden, is_above) &&
          std::ranges::none_of(kept, is_above))
        used.push_back(shown_path(path));
    }
  }
  if (used.empty()) return trace.ending;
  throw Error("the bundle is not self-contained: its tests opened " + some_of(used),
              "add those with --data or --lib");
}

// Runs the new bundle without the folders that it was made from, and returns its JSON report.
nlohmann::json run_packed(const Options& options, const PlannedBundle& planned) {
  const ScratchFolder scratch(Environment::inherited().get("TMPDIR").value_or("/var/tmp"));
  const std::string folder = real_path(scratch.path());
  const std::string bundle = real_path(options.output);
  const std::string report = join_path(folder, "report.json");
  const Strings hidden = folders_to_hide(options, planned);
  MountPlan mounts{{}, {folder}, join_path(folder, "mount")};
  for (const auto& path : hidden) mounts.mounts.push_back({"", path});
  make_folder(mounts.staging);
  const auto space = MountNamespace::make(mounts);

  // The bundle may lie in a hidden folder, so it is started through a descriptor. It still goes by
  // the name that the user can type.
  const Fd file = Fd::open(bundle);
  fcntl(file.get(), F_SETFD, 0);
  const std::string typed = contains(options.output, "/") ? options.output : "./" + options.output;
  Command command{.arguments = {typed, "-q", "--kpack-allow-no-gpu", "--kpack-json", report},
                  .environment = Environment::inherited(),
                  .folder = folder,
                  .program = sformat("/proc/self/fd/{}", file.get())};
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
  auto results = nlohmann::json::parse(try_read_file(report).value_or(""), nullptr, false);
  if (results.is_object() && ending.kind == Ending::Kind::exited &&
      ending.number < exit_code::signal_base)
    return results;
  throw Error(sformat("the check failed: {} {}", options.output, ending.describe()),
              "see its message above");
}

// Every kind of failure counts as one outcome.
std::string verdict_of(std::string_view outcome) {
  if (outcome == "not_run") return "was not run";
  if (outcome == "skipped") return "skips";
  return outcome == "passed" ? "passes" : "fails";
}

struct Comparison {
  Strings differences;
  Strings failures;  // They fail both ways.
  Strings failures_without_gpu;
  std::size_t same = 0;
  std::size_t passed = 0;
  std::size_t without_gpu = 0;  // They do not pass in place either, and their suite needs a GPU.
};

Comparison compare(std::map<std::string, Outcome> in_place, const nlohmann::json& report) {
  Comparison result;
  const auto suites_without_gpu = report.at("without_gpu").get<std::set<std::string>>();
  for (const auto& test : report.at("tests")) {
    const auto id = test.at("id").get<std::string>();
    const std::string packed = verdict_of(test.at("outcome").get<std::string>());
    const auto there = in_place.extract(id);
    const std::string before = there ? verdict_of(to_string(there.mapped())) : "does not exist";
    if (packed != before) {
      result.differences.push_back(sformat("{} {} in place, and {} in the bundle\n  repeat: {}", id,
                                           before, packed, test.at("repeat").get<std::string>()));
    } else if (packed != "passes" && suites_without_gpu.contains(test.at("suite"))) {
      ++result.without_gpu;
      if (packed == "fails") result.failures_without_gpu.push_back(id);
    } else {
      ++result.same;
      result.passed += packed == "passes" ? 1 : 0;
      if (packed == "fails") result.failures.push_back(id);
    }
  }
  for (const auto& [id, outcome] : in_place) {
    result.differences.push_back(
        sformat("{} {} in place, and is not in the bundle", id, verdict_of(to_string(outcome))));
  }
  return result;
}

}  // namespace

// The bundle runs first, so that the tests find the same files both times.
void check_bundle(const Options& options, const PlannedBundle& planned) {
  constexpr std::size_t most_shown = 20;
  const nlohmann::json report = run_packed(options, planned);
  print_line("running the tests in place");
  // The bundle's profile, or its being a part, may select among the tests.
  Strings ids;
  const Manifest& manifest = planned.plan.manifest;
  const auto profile = manifest.profiles.find(manifest.default_profile);
  for (const auto& test : report.at("tests")) {
    if (!manifest.part.empty() || (profile != manifest.profiles.end() && !profile->second.empty()))
      ids.push_back(test.at("id"));
  }
  const Comparison result =
      compare(run_in_place(options, planned.sources, planned.plan, ids), report);
  for (std::size_t i = 0; i < std::min(result.differences.size(), most_shown); ++i)
    print_line(result.differences[i]);
  print_line(
      sformat("{} had the same outcome, {} differed, and {} could not be judged for want of a GPU",
              count_of(result.same, "case"), result.differences.size(), result.without_gpu));
  if (!result.differences.empty()) {
    throw Error(sformat("the check failed: {} gives other outcomes than the tests do in place",
                        options.output),
                "add what they lack with --data, --lib, --tool or --trace");
  }
  if (!result.failures.empty()) {
    throw Error(
        sformat("the check failed: {} {} both in place and in the bundle",
                some_of(result.failures, 3), result.failures.size() == 1 ? "fails" : "fail"),
        "the bundle is faithful, so mend the tests or what they test");
  }
  if (!result.failures_without_gpu.empty()) {
    return print_warning(
        sformat("the check found no difference, but it cannot tell whether a GPU is all that these "
                "failing tests lack: {}",
                some_of(result.failures_without_gpu)));
  }
  if (result.passed == 0)
    return print_warning("no test passed, so the check shows only that they start");
  print_line("the check passed");
}

}  // namespace kpack
