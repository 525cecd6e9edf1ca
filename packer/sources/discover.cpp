#include "sources/discover.hpp"

#include <algorithm>
#include <tuple>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "process/capture.hpp"
#include "sources/cpu_choice.hpp"
#include "sources/suite_settings.hpp"
#include "sources/test_source.hpp"

namespace kpack {
namespace {

constexpr double seconds_for_git = 60;

std::optional<std::string> ask_git(const std::string& folder, Strings arguments) {
  const auto git = find_program("git", Environment::inherited());
  if (!git) return std::nullopt;
  arguments.insert(arguments.begin(), {*git, "--no-optional-locks"});
  const auto [ending, output] =
      run_captured({arguments, Environment::inherited(), folder}, seconds_for_git);
  return ending.exited_with(0) ? std::optional(std::string(trim(output))) : std::nullopt;
}

// As for git describe, a file that is not tracked does not make the tree dirty.
std::string revision_of(const std::string& folder) {
  const auto commit = ask_git(folder, {"rev-parse", "HEAD"});
  if (!commit || commit->size() < 40) return {};
  const bool is_clean = ask_git(folder, {"status", "--porcelain", "--untracked-files=no"}) == "";
  return "git" + commit->substr(commit->rfind('\n') + 1, 7) + (is_clean ? "" : ".dirty");
}

// Offers a path to the first `count` sources. Returns whether one took it.
bool offer(const std::string& typed, std::size_t count, Discovery& discovery) {
  for (std::size_t place = 0; place < count; ++place) {
    if (discovery.sources[place]->take(typed)) return true;
  }
  return false;
}

void take_paths(Discovery& discovery) {
  const Options& options = discovery.options;
  const std::size_t all = discovery.sources.size();
  const std::string last_stage = discovery.builder.build_declared_stages();
  for (const auto& typed : options.tests) offer(typed, all, discovery);
  for (const auto& source : discovery.sources) source->take_declared();

  // If only single programs are named, the last stage's declared tests come too. Its other
  // programs are taken for tests only if there is nothing else.
  const bool names_only_programs = std::ranges::all_of(options.tests, [&](const auto& typed) {
    return std::ranges::any_of(options.config.suites,
                               [&](const auto& suite) { return suite.program == typed; });
  });
  if (names_only_programs && !last_stage.empty())
    offer(shown_path(last_stage), discovery.found.top.empty() ? all : all - 1, discovery);
  if (discovery.found.top.empty())
    throw usage_error("no tests are named",
                      "give --tests a folder, or write a kpack.toml with kpack init");
  discovery.builder.refuse_unused_flags();

  for (const auto& argument : options.data) discovery.add_data_root(argument);
  for (const auto& typed : options.kernels) discovery.add_kernels_root(typed);
  // So the order of the flags does not matter, and a folder of tests comes before what it holds.
  std::ranges::stable_sort(discovery.found.roots, [](const Root& left, const Root& right) {
    return left.kind != right.kind
               ? left.kind < right.kind
               : left.kind == Root::Kind::tests && left.location < right.location;
  });
}

// A declared test runs a packed program if its path is known, and otherwise the target's.
void place_declared_programs(Sources& sources) {
  const PathMap paths = sources.known_paths();
  for (TestSpec& test : sources.tests) {
    Suite& suite = test.suite;
    if (suite.declared_by.empty() || test.program.empty()) continue;
    suite.path = paths.entry_for(test.program);
    const std::string name = name_of(test.program);
    if (suite.path.empty()) {
      suite.interpreter = {name.starts_with("python3") ? "python3" : name};
      suite.setup.labels.push_back(suite.interpreter.front());
    }
    if (is_within(suite.path, layout::python)) suite.setup.labels.emplace_back("python3");
  }
}

// Gives the bundle its name, and a version such as 1.0.0+git1a2b3c4.dirty.
void name_bundle(Discovery& discovery) {
  const Options& options = discovery.options;
  Sources& sources = discovery.found;
  const auto first_of = [](const Strings& texts) {
    return *std::ranges::find_if_not(texts, &std::string::empty);
  };
  sources.name = first_of({options.name, sources.name, "gpu-tests"});
  sources.version = first_of({options.build_id, options.version, sources.version, "0.0.0"});
  if (!options.build_id.empty()) return;
  const std::string path = real_path(sources.roots.front().path);
  const std::string revision = revision_of(
      first_of({discovery.project_folder,
                options.config_path.empty() ? "" : parent_of(absolute_path(options.config_path)),
                is_folder(path) ? path : parent_of(path)}));
  if (!revision.empty()) sources.version += (contains(sources.version, "+") ? "." : "+") + revision;
}

}  // namespace

// Every source, in the order in which they are asked. The last one takes any path.
#define KPACK_SOURCES(SOURCE) SOURCE(ctest) SOURCE(pytest) SOURCE(loose) SOURCE(folder)

#define KPACK_DECLARE(name) std::unique_ptr<TestSource> name##_source(Discovery& discovery);
KPACK_SOURCES(KPACK_DECLARE)

Sources discover(const Options& options, const OwnFiles& own, const Preview& preview,
                 const Diagnostics& diagnostics) {
  Discovery discovery(options, own, diagnostics);
#define KPACK_ADD(name) discovery.sources.push_back(name##_source(discovery));
  KPACK_SOURCES(KPACK_ADD)
  take_paths(discovery);

  Sources& found = discovery.found;
  // The preview refers to these files, even if the tests prove to be for the other CPU.
  const auto for_own_cpu =
      std::make_shared<ElfFiles>(own_cpu, Sysroot(options.sysroot.empty() ? "/" : options.sysroot));
  found.elf_files = for_own_cpu;
  discovery.preview = preview(options, found);
  discovery.preview_top = found.top;
  found.elf_files = choose_cpu(discovery);

  for (const auto& source : discovery.sources) source->add_tests();
  place_declared_programs(found);
  found.tests = with_settings(std::move(found.tests), options.config.suites, found);
  name_bundle(discovery);
  return std::move(found);
}

}  // namespace kpack
