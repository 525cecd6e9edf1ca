#include "sources/discover.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/lists.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "model/git.hpp"
#include "sources/interpreter_labels.hpp"
#include "sources/test_source.hpp"

namespace kpack {
namespace {

const Cpu& cpu_of_tests(const Discovery& discovery) {
  // A cross build may have programs for this machine too, such as its code generators. So the
  // programs that declared tests run come first.
  std::set<std::string> names;
  for (const auto& path : discovery.declared_programs) {
    if (const Cpu* cpu = cpu_of_program(path)) names.insert(cpu->name);
    if (names.contains(own_cpu.name)) break;
  }
  const bool is_declared = !names.empty();
  for (const auto& [path, file] : discovery.preview.info) {
    if (!is_declared && file.kind == EntryKind::program) names.insert(file.elf->cpu);
  }
  const Sysroot& sysroot = discovery.found.elf_files->sysroot();
  for (const Cpu* cpu : known_cpus) {
    if (names.contains(cpu->name) ||
        (names.empty() && !sysroot.folder().empty() && sysroot.has_loader_for(*cpu)))
      return *cpu;
  }
  return own_cpu;
}

void check_can_pack_for(const Cpu& cpu, const OwnFiles& own, const Options& options) {
  if (!own.programs.contains(&cpu)) {
    throw Error(sformat("the tests are for {}, and this kpack has no launcher for that: no cross "
                        "compiler was found when it was built",
                        cpu.name),
                "use a released kpack, or build it again after scripts/add-cross");
  }
  const Cpu& opposite = &cpu == &own_cpu ? other_cpu : own_cpu;
  if (!options.sysroot.empty() && !Sysroot(options.sysroot).has_loader_for(cpu) &&
      Sysroot(options.sysroot).has_loader_for(opposite)) {
    throw Error(sformat("--sysroot {} is for {}, and the tests are for {}", options.sysroot,
                        opposite.name, cpu.name),
                "build them with that root's compiler, or name another root");
  }
  if (&cpu != &own_cpu && (options.trace || options.check)) {
    throw Error(sformat("{} runs the tests here, and they are for {}",
                        options.trace ? "--trace" : "--check", cpu.name),
                "leave it out, or pack on a machine of that kind");
  }
  if (options.trace && !options.sysroot.empty()) {
    throw Error("--trace would run the tests with this machine's libraries, and not --sysroot's",
                "name what they open with --lib, or run kpack inside that root");
  }
}

// Decides which CPU the bundle is for, and in which root its libraries are sought. The tests'
// programs tell the CPU, and where there are only scripts, --sysroot does. Throws if this kpack has
// no launcher for that CPU, or if a flag would have to run the tests here and cannot.
std::shared_ptr<const ElfFiles> choose_cpu(const Discovery& discovery) {
  const Options& options = discovery.options;
  const Cpu& cpu = cpu_of_tests(discovery);
  check_can_pack_for(cpu, discovery.own, options);
  if (&cpu == &own_cpu) return discovery.found.elf_files;
  return std::make_shared<ElfFiles>(
      cpu, options.sysroot.empty() ? Sysroot::usual_for(cpu) : Sysroot(options.sysroot));
}

bool applies_to(const SuiteSettings& setting, const Suite& suite, const Sources& sources) {
  if (!setting.sources.empty())
    return suite.id == setting.match || suite.id.ends_with("/tests/" + setting.match);
  if (setting.program.empty())
    return matches_glob(setting.match, suite.id) || is_within(suite.id, normal_path(setting.match));
  const auto folder = try_real_path(parent_of(absolute_path(setting.program)));
  return folder && is_within(*folder, sources.top) &&
         suite.path == sources.entry_of(join_path(*folder, name_of(setting.program)));
}

void apply_setting(const SuiteSettings& setting, TestSpec& test) {
  SuiteSetup& setup = test.suite.setup;
  test.settings.push_back(setting.place);
  if (setting.gpus) {
    test.suite.gpu.asked = setting.gpus;
    test.suite.gpu.fewest = 0;
  }
  if (!setting.platform.empty()) test.platform = setting.platform;
  if (setting.timeout) setup.timeout = *setting.timeout;
  if (!setting.wrapper.empty()) setup.wrapper = setting.wrapper;
  append(setup.arguments, setting.arguments);
  append(setup.environment, setting.environment);
  append(setup.labels, setting.labels);
  append(setup.judging.skip_codes, setting.skip_codes);
}

void add_with_sets(const SuiteSettings& setting, const TestSpec& test,
                   std::vector<TestSpec>& tests) {
  if (!test.suite.declared_by.empty()) {
    throw Error(sformat("{}: argument_sets cannot be given to {}, which is {}'s", setting.place,
                        test.suite.id, test.suite.declared_by),
                "declare more tests in the project itself");
  }
  for (const auto& [name, arguments] : setting.argument_sets) {
    Suite& copy = tests.emplace_back(test).suite;
    copy.id = join_path(test.suite.id, name);
    append(copy.setup.arguments, arguments);
  }
}

// Applies the [[suite]] tables of kpack.toml, in order. A test with sets of arguments becomes one
// test for each set: "gemm/small" and "gemm/large".
std::vector<TestSpec> with_settings(std::vector<TestSpec> tests,
                                    const std::vector<SuiteSettings>& settings,
                                    const Sources& sources) {
  for (const SuiteSettings& setting : settings) {
    for (TestSpec& test : std::exchange(tests, {})) {
      const bool applies = applies_to(setting, test.suite, sources);
      if (applies) apply_setting(setting, test);
      if (applies && !setting.argument_sets.empty()) {
        add_with_sets(setting, test, tests);
      } else {
        tests.push_back(std::move(test));
      }
    }
  }
  return tests;
}

// As for git describe, a file that is not tracked does not make the tree dirty.
std::string revision_of(const std::string& folder) {
  const auto commit = ask_git(folder, {"rev-parse", "HEAD"});
  if (!commit) return {};
  const bool is_clean = ask_git(folder, {"status", "--porcelain", "--untracked-files=no"}) == "";
  return "git" + commit->substr(0, 7) + (is_clean ? "" : ".dirty");
}

// Offers a path to the first `count` sources, until a source takes it.
void offer(const std::string& typed, std::size_t count, Discovery& discovery) {
  for (std::size_t place = 0; place < count; ++place) {
    if (discovery.sources[place]->take(typed)) return;
  }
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
    return std::ranges::count(options.config.suites, typed, &SuiteSettings::program) > 0;
  });
  if (names_only_programs && !last_stage.empty())
    offer(shown_path(last_stage), discovery.found.top.empty() ? all : all - 1, discovery);
  if (discovery.found.top.empty()) {
    throw usage_error("no tests are named",
                      "give --tests a folder, or write a kpack.toml with kpack init");
  }
  discovery.builder.refuse_unused_flags();

  for (const auto& argument : options.data) discovery.add_data_root(argument);
  for (const auto& typed : options.kernels) discovery.add_kernels_root(typed);
  // Sorting makes the order of the flags irrelevant, and puts a folder of tests before its
  // contents.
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

void add_interpreter_labels(Sources& sources) {
  for (TestSpec& test : sources.tests) {
    Strings& labels = test.suite.setup.labels;
    for (auto& name : interpreters_of(test, sources)) {
      if (!contains(labels, name)) labels.push_back(std::move(name));
    }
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
#define KPACK_SOURCES(SOURCE) \
  SOURCE(kernel_repository)   \
  SOURCE(meson)               \
  SOURCE(automake)            \
  SOURCE(ctest)               \
  SOURCE(pytest)              \
  SOURCE(unread)              \
  SOURCE(loose)               \
  SOURCE(folder)

#define KPACK_DECLARE(name) std::unique_ptr<TestSource> name##_source(Discovery& discovery);
KPACK_SOURCES(KPACK_DECLARE)

Sources discover(const Options& options, const OwnFiles& own, const Preview& preview,
                 const Diagnostics& diagnostics) {
  Discovery discovery{options, own, diagnostics};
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
  for (const auto& source : discovery.sources) source->adjust_tests();
  place_declared_programs(found);
  found.tests = with_settings(std::move(found.tests), options.config.suites, found);
  add_interpreter_labels(found);
  name_bundle(discovery);
  return std::move(found);
}

}  // namespace kpack
