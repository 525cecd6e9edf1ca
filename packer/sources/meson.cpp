// The source for a Meson build tree, or a Meson project's source folder.
//
// The tests come from the tree's introspection files. Those files omit much that decides a verdict:
// should_fail, expected_exitcode, how each variable is changed, and the default test setup. So the
// Meson that made the tree is asked for the rest. docs/meson.md describes the result.
#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "model/build_systems.hpp"
#include "process/spawn.hpp"
#include "sources/cmake/build_tree.hpp"
#include "sources/projects.hpp"
#include "sources/test_source.hpp"

namespace kpack {
namespace {

using nlohmann::json;

constexpr const char* build_file = "meson.build";
constexpr double no_timeout = 1e9;  // A timeout of 0 would mean the run's usual limit.

// Has Meson's own harness prepare each test, as `meson test` does, and starts none. A test's
// variables are worked out twice: with none inherited, and with each set to a mark. The difference
// tells how a variable is changed, in any version of Meson.
constexpr std::string_view question = R"python(
import argparse, json, os, sys
from mesonbuild import build, mtest

folder, answer_path, kind = sys.argv[1:]
MARK = "<inherited value>"
os.chdir(folder)
parser = argparse.ArgumentParser()
mtest.add_arguments(parser)
options = parser.parse_args(["-C", folder, "--no-rebuild"])
options.benchmark = kind == "benchmarks"
harness = mtest.TestHarness(options)
harness.build_data = build.load(folder)
options.setup = harness.build_data.test_setup_default_name
options.no_rebuild = False

def prepare(test, variables):
    os.environ = {"PATH": MARK, **variables}  # Meson cannot do without a PATH.
    counts_rounds = harness.get_test_runner.__code__.co_argcount > 2
    runner = harness.get_test_runner(*([test, 0] if counts_rounds else [test]))
    return runner, getattr(runner, "runobj", runner).env

def changes_of(test, alone):
    names = set(alone) | set(getattr(test.env, "unset_vars", ()))
    if options.setup:
        for setup in harness.build_data.test_setups.values():
            names |= set(getattr(setup.env, "unset_vars", ()))
    if not options.benchmark:
        names.add("MALLOC_PERTURB_")
    marked = prepare(test, dict.fromkeys(names, MARK))[1]
    for name in sorted(names):
        value = alone.get(name)
        if value == MARK:
            continue
        value = value and value.replace(":" + MARK, "").replace(MARK + ":", "")
        before, is_kept, after = marked.get(name, "").partition(MARK)
        if name == "MALLOC_PERTURB_" and not options.benchmark and not before + after:
            # Meson draws a number. A fixed number gives the same bundle and results each time.
            yield name + ("=default:165" if is_kept else "=set:165")
        elif not is_kept:
            yield name + ("=unset:" if value is None else "=set:" + value)
        elif value and (before, after) in ((value + ":", ""), ("", ":" + value)):
            yield name + ("=path_list_prepend:" if before else "=path_list_append:") + value
        elif value is not None:
            if before:
                yield name + "=prefix:" + before
            if after:
                yield name + "=suffix:" + after
            yield name + "=default:" + value

def describe(test):
    emulated = bool(test.is_cross_built and test.needs_exe_wrapper)
    test.needs_exe_wrapper = False
    is_old = not hasattr(test, "expected_fail")
    runner, variables = prepare(test, {})
    command = runner._get_cmd()[len(harness.get_wrapper(runner.options)):]
    return {
        "name": test.name,
        "is_of_subproject": test.project_name != harness.build_data.project_name,
        "project": test.project_name,
        "is_run": id(test) in chosen,
        "is_emulated": emulated,
        "will_fail": bool(getattr(test, "should_fail" if is_old else "expected_fail")),
        "exit_code": getattr(test, "expected_exitcode", 0) or 0,
        "starter": command[:-len(test.fname)],
        "wrapper": runner.options.wrapper or [],
        "multiplier": runner.options.timeout_multiplier,
        "changes": list(changes_of(test, variables)),
    }

chosen = {id(test) for test in harness.get_tests()}
with open(answer_path, "w") as answer:
    json.dump([describe(test) for test in harness.tests], answer)
)python";

std::string remedy_for(const std::string& build) {
  return sformat("configure the tree again, with meson setup --wipe {}",
                 shell_quote(shown_path(build)));
}

// Returns what `read` makes of one of the introspection files of the tree `build`.
template <typename Read>
auto read_info(const std::string& build, const std::string& name, const Read& read) {
  const std::string path = sformat("{}/meson-info/{}.json", build, name);
  const auto text = try_read_file(path);
  if (!text) throw Error(sformat("cannot read {}", shown_path(path)), remedy_for(build));
  try {
    return read(json::parse(*text));
  } catch (const json::exception& error) {
    const std::string_view what = error.what();
    throw Error(sformat("{} is damaged: {}", shown_path(path), what.substr(what.find(' ') + 1)),
                remedy_for(build));
  }
}

bool is_meson_tree(const std::string& folder) {
  const BuildSystem* system = build_system_at(folder);
  return system != nullptr && system->name == "Meson";
}

std::int64_t last_built(const std::string& build) {
  std::int64_t latest = 0;
  for (const char* name : {".ninja_log", "build.ninja"}) {
    if (const auto status = status_of(join_path(build, name)))
      latest = std::max(latest, modified_at(*status));
  }
  return latest;
}

// `meson configure` changes only the options. The next build works out the tests again.
bool has_new_options(const std::string& build) {
  const auto options = status_of(build + "/meson-private/coredata.dat");
  const auto rules = status_of(build + "/build.ninja");
  return options && rules && modified_at(*options) > modified_at(*rules);
}

// Returns the command of the Meson that made the tree `build`, with `arguments`. No other version
// can load the tree. build.ninja has the command, in order to regenerate itself.
Strings meson_of(const std::string& build, const Strings& arguments) {
  const std::string rules = try_read_file(join_path(build, "build.ninja")).value_or("");
  constexpr std::string_view start = "rule REGENERATE_BUILD\n command = ";
  const auto from = rules.find(start);
  const auto to = rules.find(" --internal regenerate", from);
  std::string text;
  if (to != std::string::npos) text = rules.substr(from + start.size(), to - from - start.size());
  Strings command;
  bool is_quoted = true;
  for (const auto& part : split(replace_all(replace_all(text, "$ ", " "), "$$", "$"), "'")) {
    is_quoted = !is_quoted;
    std::ranges::copy(is_quoted ? Strings{part} : words(part), std::back_inserter(command));
  }
  if (command.empty() || !is_file(command.front())) command = {"meson"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

json ask_meson(const std::string& build, const std::string& kind) {
  const ScratchFolder scratch;
  const std::string script = join_path(scratch.path(), "kpack_question.py");
  const std::string answer = join_path(scratch.path(), "answer.json");
  Fd::open(script, O_WRONLY | O_CREAT).write(question);
  Command command{meson_of(build, {"runpython", script, build, answer, kind}),
                  Environment::inherited(), build};
  const auto program = find_program(command.arguments.front(), command.environment);
  if (!program) {
    throw Error(sformat("cannot read the tests of {}: meson was not found, and only Meson knows "
                        "which tests are meant to fail",
                        shown_path(build)),
                "put the Meson that configured the tree on PATH");
  }
  command.arguments.front() = *program;
  const auto [ending, output] = run_captured(command, 0);
  json tests = json::parse(try_read_file(answer).value_or(""), nullptr, false);
  if (ending.exited_with(0) && tests.is_array()) return tests;
  const Strings lines = lines_of(output);
  const auto is_cause = [](const std::string& line) { return contains(lower_case(line), "error"); };
  const auto cause = std::ranges::find_if(lines, is_cause);
  throw Error(sformat("{} cannot load the tests in {}/meson-private: {}", *program,
                      shown_path(build), cause != lines.end() ? *cause : std::string(trim(output))),
              "put the Meson that configured the tree on PATH, or " + remedy_for(build));
}

struct MesonTest {
  TestSpec spec;
  std::string protocol;
  Strings needs;  // The files of the targets that `meson test` builds first.
};

// A build tree, with the tests that `meson test` would run.
class MesonTree {
 public:
  explicit MesonTree(std::string folder) : build(std::move(folder)) {
    read_info(build, "meson-info", [&](const json& info) {
      spellings = {info.at("directories").at("build"), info.at("directories").at("source")};
      version_ = info.at("meson_version").at("full");
    });
    source = try_real_path(spellings[1]).value_or("");
    if (try_real_path(spellings[0]) != build || source.empty()) {
      throw Error(
          sformat("{} was configured as {} for the sources in {}, and one of them has moved",
                  shown_path(build), spellings[0], spellings[1]),
          "set up a new tree, with meson setup");
    }
    for (const auto& real : {build, source}) {
      if (!contains(spellings, real)) spellings.push_back(real);
    }
  }

  // `kind` is "tests" or "benchmarks".
  [[nodiscard]] std::size_t count(const std::string& kind) const {
    return read_info(build, "intro-" + kind,
                     [](const json& list) { return list.get_ref<const json::array_t&>().size(); });
  }

  void read(const std::string& kind) {
    if (count(kind) == 0) return;
    std::map<std::string, Strings> files;
    read_info(build, "intro-targets", [&](const json& targets) {
      for (const json& target : targets) {
        if (target.at("type") != "run" && target.at("type") != "alias")
          target.at("filename").get_to(files[target.at("id")]);
      }
    });
    const json answers = ask_meson(build, kind);
    read_info(build, "intro-" + kind, [&](const json& list) {
      const auto name_in = [](const json& test) { return test.at("name"); };
      if (!std::ranges::equal(list, answers, {}, name_in, name_in)) {
        throw Error(sformat("{}/meson-info/intro-{}.json does not list the tests that Meson has",
                            shown_path(build), kind),
                    remedy_for(build));
      }
      for (std::size_t place = 0; place < list.size(); ++place) {
        MesonTest test = test_of(list[place], answers[place], kind == "benchmarks");
        for (const auto& id : list[place].value("depends", Strings{}))
          std::ranges::copy(files[id], std::back_inserter(test.needs));
        const bool is_run = answers[place].at("is_run");
        is_run ? tests.push_back(std::move(test)) : excluded.push_back(test.spec.suite.id);
        is_emulated |= answers[place].at("is_emulated").get<bool>();
      }
    });
  }

  std::string build;  // Real, like the source.
  std::string source;
  Strings spellings;
  std::vector<MesonTest> tests;  // In Meson's order, which is by priority.
  Strings excluded;              // By the default test setup.
  bool is_emulated = false;      // Meson would run the programs through the cross file's wrapper.

 private:
  MesonTest test_of(const json& listed, const json& answer, bool is_benchmark) {
    MesonTest test{.protocol = listed.value("protocol", "exitcode")};
    Suite& suite = test.spec.suite;
    const std::string name = listed.at("name");
    suite.id = unused_id(answer.at("is_of_subproject").get<bool>()
                             ? answer.at("project").get<std::string>() + ":" + name
                             : name);
    suite.declared_by = "Meson";
    SuiteSetup& setup = suite.setup;
    setup.folder =
        listed.at("workdir").is_null() ? spellings[0] : listed["workdir"].get<std::string>();
    answer.at("wrapper").get_to(setup.wrapper);
    answer.at("changes").get_to(setup.modifications);
    answer.at("starter").get_to(setup.arguments);
    const json& command = listed.at("cmd");
    setup.arguments.push_back(command.at(0));
    setup.arguments.insert(setup.arguments.end(), command.begin() + 1, command.end());
    test.spec.program = locate(setup.arguments.front(), setup.folder);
    setup.arguments.erase(setup.arguments.begin());

    // A suite is "project" or "project:name", and --suite takes either half.
    for (const auto& both : listed.at("suite").get<Strings>()) {
      for (const auto& label : split(both, ":")) {
        if (!label.empty() && !contains(setup.labels, label)) setup.labels.push_back(label);
      }
    }
    if (is_benchmark && !contains(setup.labels, benchmark_label))
      setup.labels.emplace_back(benchmark_label);
    setup.ordering.serial = is_benchmark || !listed.at("is_parallel").get<bool>();
    const auto number = [](const json& value, double usual) {
      return value.is_null() ? usual : std::max(0.0, value.get<double>());
    };
    setup.timeout = number(listed.at("timeout"), 0) * number(answer.at("multiplier"), 1);
    if (setup.timeout == 0) setup.timeout = no_timeout;
    answer.at("will_fail").get_to(setup.judging.will_fail);
    set_protocol(test.protocol, answer.at("exit_code"), suite);
    return test;
  }

  void set_protocol(const std::string& protocol, int exit_code, Suite& suite) const {
    Judging& judging = suite.setup.judging;
    if (protocol == "tap") {
      suite.framework = "tap";
      if (is_older_version(version_, "1.7")) judging.options.emplace_back("in-order");
      if (is_older_version(version_, "1.12")) judging.options.emplace_back("exit-is-error");
    } else if (protocol == "rust" && !judging.will_fail) {
      suite.framework = "plain";
      judging = {.exit_77_fails = true, .skip_expressions = {"\ntest result: ok\\. 0 passed"}};
    } else if (protocol == "exitcode" || protocol == "gtest" || protocol == "rust") {
      suite.framework = "gnu";
      if (exit_code != 0) judging.options.push_back(sformat("exit-code={}", exit_code));
    } else {
      throw Error(
          sformat("the test {} has the protocol {}, which kpack does not know", suite.id, protocol),
          "use a newer kpack");
    }
  }

  static std::string locate(const std::string& program, const std::string& folder) {
    if (program.starts_with('/')) return program;
    if (contains(program, "/")) return normal_path(join_path(folder, program));
    return find_program(program, Environment::inherited()).value_or(program);
  }

  std::string unused_id(const std::string& name) {
    std::string id = name.empty() ? "unnamed" : name;
    for (int number = 2; !ids_.insert(id).second; ++number) id = sformat("{} ({})", name, number);
    return id;
  }

  std::string version_;
  std::set<std::string> ids_;
};

// Returns the top of the Meson project that has the source folder `folder`, or "".
std::string meson_project_around(const std::string& folder) {
  for (std::string at = folder; at != "/"; at = parent_of(at)) {
    for (const auto& line : lines_of(try_read_file(join_path(at, build_file)).value_or(""))) {
      if (replace_all(line, " ", "").starts_with("project(")) return at;
    }
    if (status_of(join_path(at, ".git"))) break;
  }
  return {};
}

// Says whether the meson.build beside `folder` has a path that leads into the folder.
bool is_named_from_above(const std::string& folder) {
  const std::string text = try_read_file(join_path(parent_of(folder), build_file)).value_or("");
  return std::ranges::any_of(lines_of(text), [name = "'" + name_of(folder)](const auto& line) {
    const std::string code = line.substr(0, line.find('#'));
    return contains(code, name + "/") || contains(code, name + "' /") ||
           contains(code, name + "'/") || contains(code, "join_paths(" + name + "'");
  });
}

// Returns the project's build trees in it, beside it and in the current folder, last built first.
Strings meson_trees_of(const std::string& project) {
  constexpr std::string_view info = "meson-info/meson-info.json";
  Strings files;
  for (const char* pattern : {"*", "*/*", "../*", "../build*/*"})
    std::ranges::copy(paths_matching(project, join_path(pattern, info)), std::back_inserter(files));
  for (const char* pattern : {".", "*", "kpack-build/*"}) {
    std::ranges::copy(paths_matching(absolute_path(""), join_path(pattern, info)),
                      std::back_inserter(files));
  }
  Strings trees;
  for (const auto& file : files) {
    const std::string tree = real_path(parent_of(parent_of(file)));
    try {
      if (MesonTree(tree).source == project && !contains(trees, tree)) trees.push_back(tree);
    } catch (const Error&) {
      continue;  // A tree that is damaged or has moved may be any project's.
    }
  }
  std::ranges::stable_sort(trees, std::greater(), last_built);
  return trees;
}

// Meson starts a test that is not parallel after all earlier tests, and before all later tests.
// Projects combine that with `priority` to prepare for other tests.
void keep_order(std::vector<TestSpec>& tests) {
  Strings barrier;
  Strings since;
  for (TestSpec& test : tests) {
    Ordering& ordering = test.suite.setup.ordering;
    ordering.after = ordering.serial && !since.empty() ? std::exchange(since, {}) : barrier;
    if (ordering.serial) barrier.clear();
    (ordering.serial ? barrier : since).push_back(test.suite.id);
  }
}

class MesonSource : public TestSource {
 public:
  using TestSource::TestSource;

  bool take(const std::string& typed) override {
    if (!is_folder(typed) || options_.plain_folders) return false;
    const std::string folder = real_path(typed);
    // The folder's only programs are Meson's probes of the compiler, which would pass as tests.
    if (is_folder(join_path(folder, "meson-private")) && !is_meson_tree(folder)) {
      throw Error(sformat("{} is a Meson build tree whose set-up did not finish", typed),
                  "run meson setup again, and mend what Meson reports");
    }
    const auto top = build_tree_around(folder);
    if (!top || !is_meson_tree(top->folder)) return take_sources(typed, folder);
    if (top->folder != folder && !has_built_tests(folder) &&
        !discovery_.runs_unbuilt(folder).empty())
      return false;
    if (builder_.is_asked_to_build()) build(MesonTree(top->folder).source, top->folder);
    import(top->folder, typed, top->folder == folder,
           top->folder == folder ? "a Meson build tree"
                                 : "part of the Meson build tree " + shown_path(top->folder));
    return true;
  }

  void add_tests() override {
    Sources& found = discovery_.found;
    for (const MesonTree& tree : trees_) {
      std::set<std::string> ids;
      for (const TestSpec& test : found.tests) ids.insert(test.suite.id);
      std::vector<TestSpec> tests;
      for (const MesonTest& test : tree.tests) {
        if (ids.contains(tests.emplace_back(spec_of(test, tree)).suite.id)) {
          throw Error(
              sformat("two of the trees in --tests have a test named {}", test.spec.suite.id),
              "pack them into two bundles");
        }
      }
      keep_order(tests);
      warn_of_changed_code(tree.source, build_file, last_built(tree.build), diagnostics_.warn);
      if (has_new_options(tree.build)) {
        diagnostics_.warn(
            sformat("the tests may be out of date, as the options of {} changed after the last "
                    "build; add --build",
                    shown_path(tree.build)));
      }
      add_outside_tools(tests, tree.spellings, found, diagnostics_.warn);
      std::ranges::move(tests, std::back_inserter(found.tests));
    }
  }

 private:
  // Takes a folder of a Meson project's sources, unless another source has the better claim.
  bool take_sources(const std::string& typed, const std::string& folder) {
    const bool has_build_file = is_file(join_path(folder, build_file));
    if (!has_build_file && (!is_named_from_above(folder) || has_built_tests(folder) ||
                            build_system_at(folder) != nullptr))
      return false;
    const std::string project = meson_project_around(folder);
    if (project.empty()) return false;
    const std::string other = discovery_.runs_unbuilt(folder);
    const std::string& named = options_.stage.build_folder;
    const Strings trees = named.empty()          ? meson_trees_of(project)
                          : is_meson_tree(named) ? Strings{real_path(named)}
                                                 : Strings{};
    if (!has_build_file && !other.empty()) return false;
    if ((named.empty() || trees.empty()) && is_claimed(project, folder, other, !trees.empty()))
      return false;

    const std::string tree = tree_for(project, trees);
    if (!other.empty() && MesonTree(tree).count("tests") == 0) return false;
    import(tree, typed, folder == project, "a source folder, built in " + shown_path(tree));
    std::vector<TestSpec> tests;
    for (const MesonTest& test : trees_.back().tests) tests.push_back(test.spec);
    warn_of_unrun_files(typed, tests, discovery_);
    return true;
  }

  // Says whether a project that has a meson.build is tested by other means all the same.
  [[nodiscard]] bool is_claimed(const std::string& project, const std::string& folder,
                                const std::string& other, bool has_tree) const {
    const std::string packaging = try_read_file(join_path(project, "pyproject.toml")).value_or("");
    if (!other.empty() && contains(packaging, "mesonpy")) return true;
    if (build_system_at(project) != nullptr) return true;  // It is configured in place.
    const std::string& named = options_.stage.build_folder;
    if (!named.empty() && build_system_at(named) != nullptr) return true;
    const auto for_cmake = project_around(folder);
    return for_cmake &&
           (!has_tree || !options_.presets.empty() || !build_trees_of(*for_cmake).empty());
  }

  // Chooses the project's build tree, and builds it if need be.
  std::string tree_for(const std::string& project, const Strings& trees) {
    if (trees.empty()) {
      std::string folder = options_.stage.build_folder;
      if (folder.empty()) folder = builder_.unused_place(name_of(project) + ".meson");
      if (options_.stage.build_folder.empty() && !options_.dry_run) make_own_folder(folder);
      build(project, folder);
      return real_path(folder);
    }
    const std::string& tree = trees.front();
    if (const std::string source = MesonTree(tree).source; source != project) {
      throw usage_error(sformat("{} is a build tree of {}, and not of {}", shown_path(tree),
                                shown_path(source), shown_path(project)),
                        "name another with --build-dir");
    }
    if (trees.size() > 1) {
      diagnostics_.warn(sformat(
          "{} has {} build trees, and the last built was taken; choose another with --build-dir",
          shown_path(project), trees.size()));
    }
    // Nobody else keeps kpack's own tree up to date.
    if (builder_.is_asked_to_build() || (is_own_folder(tree) && !options_.dry_run))
      build(project, tree);
    return tree;
  }

  void build(const std::string& project, const std::string& folder) {
    if (builder_.built().contains(folder)) return;
    if (!options_.presets.empty()) {
      throw usage_error(
          sformat("--preset is for CMake, and {} is built by Meson", shown_path(project)),
          "give Meson's options with -D NAME=VALUE");
    }
    Strings settings;
    for (const auto& definition : options_.stage.definitions) settings.push_back("-D" + definition);
    if (const std::string type = lower_case(options_.configuration); !type.empty())
      settings.push_back("-Dbuildtype=" + replace_all(type, "relwithdebinfo", "debugoptimized"));
    const bool is_new = !is_meson_tree(folder);
    Strings configure = is_new ? Strings{"meson", "setup", folder, project}
                               : meson_of(folder, {"configure", folder});
    std::ranges::copy(settings, std::back_inserter(configure));
    if (is_new || !settings.empty()) builder_.run_steps(folder, {configure});

    // Regenerating comes first, since `meson compile` looks the targets up in the introspection.
    builder_.run_steps(folder, {{"ninja", "-C", folder, "build.ninja"}});
    Strings compile = meson_of(folder, {"compile", "-C", folder});
    std::ranges::copy(options_.stage.targets, std::back_inserter(compile));
    builder_.run_steps(folder, {compile});
  }

  // A newer Meson leaves out of its default target what only tests need.
  void build_for_tests(MesonTree& tree) {
    if (!builder_.built().contains(tree.build) || !options_.stage.targets.empty()) return;
    std::set<std::string> files;
    for (MesonTest& test : tree.tests) {
      // Once a target is built, a file that the target has chosen not to write is not missing.
      for (const auto& file : std::exchange(test.needs, {}))
        files.insert(relative_path(file, tree.spellings[0]));
    }
    Strings command{"ninja", "-C", tree.build};
    command.insert(command.end(), files.begin(), files.end());
    if (!files.empty()) builder_.run_steps(tree.build, {command});
  }

  // `kind` says to the user what `typed` was taken for.
  void import(const std::string& folder, const std::string& typed, bool is_whole,
              const std::string& kind) {
    if (std::ranges::count(trees_, folder, &MesonTree::build) > 0) return;
    MesonTree& tree = trees_.emplace_back(folder);
    tree.read("tests");
    const bool wants_benchmarks =
        contains(split(lower_case(options_.labels), " \t()"), benchmark_label);
    if (wants_benchmarks) tree.read("benchmarks");
    const std::size_t benchmarks_left = wants_benchmarks ? 0 : tree.count("benchmarks");
    if (tree.tests.empty()) {
      throw Error(sformat("{} is {}, which has no test for meson test to run", typed, kind),
                  benchmarks_left > 0 ? "pack its benchmarks with -m benchmark"
                                      : "turn its tests on with -D NAME=VALUE, or name a folder of "
                                        "test programs and add --plain");
    }
    build_for_tests(tree);
    describe(tree, sformat("{} is {}", typed, kind), is_whole, benchmarks_left);

    for (const MesonTest& test : tree.tests)
      discovery_.note_programs(tree.build, test.spec.program, test.spec.suite.setup.arguments);
    Root root{Root::Kind::source_tree, folder, folder, {}, tree.spellings};
    root.declarations = build_file;
    root.is_state = [folder](const std::string& path) {
      static const Strings names{
          "meson-private",         "meson-logs",     "meson-info", "build.ninja*", ".ninja_*",
          "compile_commands.json", ".made-by-kpack", ".gitignore", ".hgignore",    "CACHEDIR.TAG"};
      // A target's objects lie beside it, in a folder that has its name and ".p".
      return (parent_of(path) == folder && matches_any(names, name_of(path))) ||
             (path.ends_with(".p") && is_within(path, folder) && is_folder(path));
    };
    const auto [name, version] = read_info(folder, "intro-projectinfo", [](const json& project) {
      return std::pair<std::string, std::string>(project.at("descriptive_name"),
                                                 project.at("version"));
    });
    discovery_.add_project(folder, tree.source, root, name, version == "undefined" ? "" : version);
  }

  void describe(const MesonTree& tree, const std::string& what, bool is_whole,
                std::size_t benchmarks_left) const {
    const Logger& say = diagnostics_.say;
    say(sformat("{}, with {}", what, count_of(tree.tests.size(), "Meson test")));
    if (!is_whole)
      say("Meson does not record which folder declares a test, so all come; -k and -m pack fewer");
    if (!tree.excluded.empty())
      say(sformat("the default test setup leaves out {}", some_of(tree.excluded)));
    if (benchmarks_left > 0) {
      say(sformat("left out {}, as meson test does; -m benchmark packs benchmarks",
                  count_of(benchmarks_left, "benchmark")));
    }
    if (tree.is_emulated)
      say("the tests will run on the target itself, without the cross file's exe_wrapper");
  }

  [[nodiscard]] TestSpec spec_of(const MesonTest& test, const MesonTree& tree) const {
    TestSpec spec = test.spec;
    Strings needs = test.needs;
    if (is_within(spec.program, tree.spellings[0])) needs.insert(needs.begin(), spec.program);
    const auto missing =
        std::ranges::find_if(needs, [](const auto& file) { return !status_of(file); });
    if (missing != needs.end()) spec.unbuilt = *missing;

    // A program's own framework gives the verdict that its exit code would, unless that is
    // inverted.
    const SuiteSetup& setup = spec.suite.setup;
    if (spec.suite.framework != "gnu" || setup.judging != Judging{} || !is_file(spec.program))
      return spec;
    const FileInfo info = examine_file(real_path(spec.program), false, *discovery_.found.elf_files);
    const Framework* framework = info.framework;
    if (framework == nullptr) return spec;
    const bool runs_cases = std::ranges::none_of(setup.arguments, [](const std::string& word) {
      return matches_any({"--*_list_tests*", "--help", "-h"}, word);
    });
    if (runs_cases &&
        (framework->is_benchmark ? contains(setup.labels, benchmark_label)
                                 : framework == &gtest_framework() && test.protocol == "gtest"))
      spec.suite.framework = framework->name;
    return spec;
  }

  const Options& options_ = discovery_.options;
  const Diagnostics& diagnostics_ = discovery_.diagnostics;
  ProjectBuilder& builder_ = discovery_.builder;
  std::vector<MesonTree> trees_;
};

}  // namespace

std::unique_ptr<TestSource> meson_source(Discovery& discovery) {
  return std::make_unique<MesonSource>(discovery);
}

}  // namespace kpack
