#include "sources/automake/automake_tree.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/parallel.hpp"
#include "base/path.hpp"
#include "model/build_systems.hpp"
#include "model/file_info.hpp"
#include "model/libtool.hpp"
#include "sources/automake/test_commands.hpp"

namespace kpack {
namespace {

Strings joined(Strings list, const Strings& more) {
  list.insert(list.end(), more.begin(), more.end());
  return list;
}

bool is_in_any(const std::string& path, const Strings& folders) {
  return std::ranges::any_of(folders, [&](const auto& folder) { return is_within(path, folder); });
}

// Without recursion, the top's Makefile has a test such as tests/fft, which belongs to tests too.
bool belongs_to(const std::string& name, const Makefile& makefile, const Strings& folders) {
  return is_in_any(makefile.folder, folders) ||
         is_in_any(normal_path(join_path(makefile.folder, name)), folders);
}

Strings needs_of(const std::string& target, const Makefile& makefile) {
  return joined(makefile.rule(target).prerequisites, makefile.rule(target).order_only);
}

// Collects the targets with recipes that `target` leads to, other than those that build files.
// Make runs the recipe of a target that is no file, whether or not the target is declared phony.
void find_recipes(const std::string& target, const Makefile& makefile, std::set<std::string>& seen,
                  Strings& found) {
  // The last of these is gnulib's check of a checkout's git submodules, which tests no program.
  if (!seen.insert(target).second ||
      matches_any({"all", "all-am", "all-recursive", "check-recursive", "public-submodule-commit"},
                  target))
    return;
  const bool is_automakes = makefile.is_automakes();
  if (!makefile.is_phony(target) && target != "check" && status_of(makefile.locate(target))) return;
  Strings next = needs_of(target, makefile);
  bool has_own_lines = target == "check-local" && !next.empty();
  constexpr std::string_view sub_make = "$(MAKE) $(AM_MAKEFLAGS) ";
  const std::string recipe = replace_all(join(makefile.rule(target).recipe, "\n"), "\\\n", " ");
  for (const auto& line : split(is_automakes && target == "check-TESTS" ? "" : recipe, "\n")) {
    if (is_automakes && line.starts_with(sub_make) && (target == "check" || target == "check-am")) {
      next = joined(next, words(line.substr(sub_make.size())));
    } else {
      has_own_lines |= !line.empty() && line != "@:" && line != ":";
    }
  }
  if (has_own_lines) return found.push_back(target);
  for (const auto& other : next) find_recipes(other, makefile, seen, found);
}

TestSpec recipe_as_test(const std::string& target, const Makefile& makefile,
                        const std::string& top) {
  const std::string id = relative_path(normal_path(join_path(makefile.folder, target)), top);
  TestSpec test{{.id = id, .framework = "gnu", .declared_by = "Automake"}};
  test.suite.setup.labels = {"recipe"};
  test.unbuilt = id;
  test.obstacle =
      Error(sformat("`make check` runs the recipe {} in {}, which a bundle cannot run", target,
                    shown_path(makefile_in(makefile.folder))),
            "list its tests in TESTS; or pack the other tests as a part, with -m 'not recipe'");
  return test;
}

// The first of the files `names` that is not there, or "".
std::string first_missing(const Strings& names, const Makefile& makefile) {
  for (const auto& name : names) {
    std::string path = makefile.locate(name);
    if (!status_of(path) && !makefile.is_phony(name)) return path;
  }
  return {};
}

// The files that `make check` brings up to date for one test, apart from other tests' logs.
Strings files_for(const TestRecipe& recipe, const Makefile& makefile) {
  Strings names = joined({recipe.name}, needs_of(recipe.log, makefile));
  std::erase_if(names, [&](const std::string& name) {
    return makefile.is_phony(name) || name.ends_with(".log") || name.ends_with(".trs");
  });
  return names;
}

// The targets that are known to be files, though they may not have been made yet.
std::set<std::string> files_to_build(const Makefile& makefile) {
  Strings names = joined(makefile.list("kpack_built"), makefile.list("kpack_helpers"));
  names = joined(std::move(names), makefile.list("BUILT_SOURCES"));
  for (const TestRecipe& recipe : makefile.tests) {
    names =
        joined(joined(std::move(names), {recipe.name, recipe.log}), needs_of(recipe.log, makefile));
    names = joined(std::move(names), needs_of(recipe.name, makefile));
  }
  std::erase_if(names, [&](const auto& name) { return makefile.is_phony(name); });
  return {names.begin(), names.end()};
}

void refuse_own_rules(const Makefile& makefile, const Strings& folders) {
  Strings logs = makefile.own_rules;
  std::erase_if(logs, [&](const auto& log) { return !belongs_to(log, makefile, folders); });
  if (logs.empty()) return;
  throw Error(sformat("{} has tests that the harness of Automake 1.12 or later does not run: {}",
                      shown_path(makefile_in(makefile.folder)), some_of(logs)),
              "use a LOG_COMPILER in place of the project's own rule for a log, or run autoreconf");
}

bool is_program(const std::string& path) {
  return cpu_of_program(path) != nullptr || LibtoolWrapper::at(path).has_value();
}

// Makes the tests of one Makefile, with their ids and their order.
class FolderTests {
 public:
  FolderTests(const Makefile& makefile, const std::string& top, std::set<std::string>& taken)
      : makefile_(makefile), awaited_(makefile.tests.size()) {
    for (const TestRecipe& recipe : makefile.tests) {
      const std::string sources = makefile.value("srcdir") + "/";
      const std::string name =
          recipe.name.substr(recipe.name.starts_with(sources) ? sources.size() : 0);
      const std::string usual = relative_path(normal_path(join_path(makefile.folder, name)), top);
      std::string id = usual;
      for (int number = 2; !taken.insert(id).second; ++number)
        id = sformat("{} ({})", usual, number);
      by_log_[recipe.log] = ids_.size();
      ids_.push_back(id);
    }
    for (std::size_t test = 0; test < ids_.size() && !makefile.is_serial(); ++test) {
      std::set<std::string> seen;
      find_awaited(makefile.tests[test].log, seen, awaited_[test]);
    }
  }

  // Calls `add` with each test of `folders` and each test that those need, and with its recipe.
  void for_each(const Strings& folders,
                const std::function<void(TestSpec, const TestRecipe&)>& add) const {
    std::set<std::size_t> wanted;
    std::set<std::size_t> tied;
    for (std::size_t test = 0; test < ids_.size(); ++test) {
      if (!belongs_to(makefile_.tests[test].name, makefile_, folders)) continue;
      wanted.insert(test);
      wanted.insert(awaited_[test].begin(), awaited_[test].end());
      if (!awaited_[test].empty()) tied.insert(test);
      tied.insert(awaited_[test].begin(), awaited_[test].end());
    }
    // Make starts these one at a time and in order, so a test may use what an earlier one wrote.
    const bool is_in_order = makefile_.is_serial() || makefile_.rule(".NOTPARALLEL").is_target;
    std::string previous;
    for (const std::size_t test : in_order_of_make(wanted)) {
      TestSpec spec = test_for(makefile_.tests[test], makefile_, is_log_read(test));
      spec.suite.id = ids_[test];
      Ordering& ordering = spec.suite.setup.ordering;
      for (const std::size_t other : awaited_[test]) ordering.brings.push_back(ids_[other]);
      ordering.after = ordering.brings;
      if (tied.contains(test)) ordering.group = ids_[first_tied_to(test)];
      if (is_in_order) {
        ordering.serial = true;
        ordering.group = ids_[*wanted.begin()];
        if (!previous.empty() && !contains(ordering.after, previous))
          ordering.after.push_back(previous);
      }
      previous = ids_[test];
      add(std::move(spec), makefile_.tests[test]);
    }
  }

 private:
  // As in "b.log: a.log", perhaps by way of other targets.
  void find_awaited(const std::string& target, std::set<std::string>& seen,
                    std::set<std::size_t>& found) const {
    if (!seen.insert(target).second) return;
    for (std::string need : needs_of(target, makefile_)) {
      if (need.ends_with(".trs")) need = need.substr(0, need.size() - 3) + "log";
      if (by_log_.contains(need) && !seen.contains(need)) found.insert(by_log_.at(need));
      if (by_log_.contains(need) || !is_file(makefile_.locate(need)))
        find_awaited(need, seen, found);
    }
  }

  // A test's awaited tests are all that it needs, and each of those awaits fewer.
  [[nodiscard]] std::vector<std::size_t> in_order_of_make(
      const std::set<std::size_t>& tests) const {
    std::vector<std::size_t> order;
    std::set<std::size_t> placed;
    for (const std::size_t test : tests) {
      std::vector<std::size_t> next(awaited_[test].begin(), awaited_[test].end());
      std::ranges::stable_sort(next, {}, [&](std::size_t each) { return awaited_[each].size(); });
      next.push_back(test);
      for (const std::size_t each : next) {
        if (placed.insert(each).second) order.push_back(each);
      }
    }
    return order;
  }

  // The first test that any chain of dependencies ties to `test`.
  [[nodiscard]] std::size_t first_tied_to(std::size_t test) const {
    std::set<std::size_t> tied{test};
    for (std::size_t known = 0; known != tied.size();) {
      known = tied.size();
      for (std::size_t other = 0; other < ids_.size(); ++other) {
        const auto is_tied = [&](std::size_t each) { return tied.contains(each); };
        if (!is_tied(other) && std::ranges::none_of(awaited_[other], is_tied)) continue;
        tied.insert(other);
        tied.insert(awaited_[other].begin(), awaited_[other].end());
      }
    }
    return *tied.begin();
  }

  [[nodiscard]] bool is_log_read(std::size_t test) const {
    for (std::size_t other = 0; other < ids_.size(); ++other) {
      if (awaited_[other].contains(test)) return true;
    }
    return false;
  }

  const Makefile& makefile_;
  Strings ids_;
  std::map<std::string, std::size_t> by_log_;
  std::vector<std::set<std::size_t>> awaited_;
};

// The files that config.status has written, such as config.h and the scripts that tests run.
Strings configured_files(const std::string& folder) {
  Strings paths;
  for (const auto& line : split(try_read_file(folder + "/config.status").value_or(""), "\n")) {
    if (!matches_any({"config_files=\"*", "config_headers=\"*", "config_links=\"*"}, line))
      continue;
    for (const auto& word : words(split(line, "\"")[1]))
      paths.push_back(normal_path(join_path(folder, word.substr(0, word.find(':')))));
  }
  return paths;
}

bool is_autoconf_top(const std::string& folder) {
  const BuildSystem* system = build_system_at(folder);
  return system != nullptr && system->name == "Autoconf";
}

// A test's data may have any of these names, so each counts only beside a file that shows its kind.
bool is_autotools_state(const std::string& path, const std::string& top) {
  const std::string name = name_of(path);
  const std::string folder = parent_of(path);
  if (name == ".deps" || name == ".dirstamp" || name == "autom4te.cache") return true;
  if (matches_any({"config.status", "config.log", "config.cache", "libtool", "stamp-h*"}, name))
    return is_autoconf_top(folder);
  if (name == "configure") return is_file(path + ".ac") || is_file(path + ".in");
  // Another build tree of the project, with no sources in it.
  return !is_within(path, top) && !is_within(top, path) && is_folder(path) &&
         is_autoconf_top(path) && !is_file(path + "/configure");
}

std::set<std::string> inputs_newer_than(const std::string& target, const Strings& inputs,
                                        const Makefile& makefile) {
  std::set<std::string> newer;
  const auto made = status_of(join_path(makefile.folder, target));
  for (const auto& input : made ? inputs : Strings{}) {
    if (input.starts_with("/usr/") || input.ends_with(".dirstamp")) continue;
    const std::string path = makefile.locate(input);
    const auto status = status_of(path);
    if (status && modified_at(*status) > modified_at(*made)) newer.insert(shown_path(path));
  }
  return newer;
}

}  // namespace

AutomakeTree::AutomakeTree(std::string real_top) : top(std::move(real_top)) {
  include(top);
}

void AutomakeTree::include(const std::string& folder) {
  read(folder, Environment::inherited(), {});
}

void AutomakeTree::read(const std::string& folder, const Environment& environment,
                        const Strings& arguments) {
  if (has_folder(folder) || makefile_in(folder).empty()) return;
  visited_.push_back(folder);
  Makefile makefile = Makefile::read(folder, environment, arguments);
  if (!makefile.is_automakes()) return makefiles_.push_back(std::move(makefile));

  // Make passes AM_MAKEFLAGS to the make that runs the tests, and to those of the subfolders.
  const auto flags = literal_words(makefile.value("AM_MAKEFLAGS"));
  if (!flags) {
    throw Error(sformat("AM_MAKEFLAGS in {} needs a shell, so its tests cannot be read",
                        shown_path(makefile_in(folder))),
                "give its variables fixed values, or set them in AM_TESTS_ENVIRONMENT");
  }
  Strings below = arguments;
  std::ranges::copy_if(*flags, std::back_inserter(below),
                       [](const auto& word) { return matches_glob("[!-]*=*", word); });
  if (below != arguments) makefile = Makefile::read(folder, environment, below);
  makefile.expand_recipes();
  if (package.empty()) {
    package = makefile.value("PACKAGE");
    version = makefile.value("PACKAGE_VERSION");
  }

  Strings subfolders = makefile.list("SUBDIRS");
  if (!contains(subfolders, ".")) subfolders.emplace_back(".");
  const Environment passed_on = makefile.environment_below;
  const auto dot = std::ranges::find(subfolders, ".");
  for (auto each = subfolders.begin(); each != subfolders.end(); ++each) {
    if (each == dot) makefiles_.push_back(makefile);
    const std::string path = normal_path(each->starts_with('/') ? *each : join_path(folder, *each));
    if (makefile_in(path).empty()) {
      throw Error(sformat("{} names {} in SUBDIRS, which has no Makefile",
                          shown_path(makefile_in(folder)), *each),
                  "run configure again");
    }
    read(real_path(path), passed_on, below);
  }
}

bool AutomakeTree::has_folder(const std::string& folder) const {
  return contains(visited_, folder);
}

std::size_t AutomakeTree::count_tests(const Strings& folders) const {
  std::size_t count = 0;
  for (const Makefile& makefile : makefiles_) {
    for (const TestRecipe& recipe : makefile.tests)
      count += belongs_to(recipe.name, makefile, folders) ? 1U : 0U;
    for (const auto& log : makefile.own_rules)
      count += belongs_to(log, makefile, folders) ? 1U : 0U;
  }
  return count;
}

std::vector<TestSpec> AutomakeTree::other_recipes(const Strings& folders) const {
  std::vector<TestSpec> tests;
  for (const Makefile& makefile : makefiles_) {
    const auto is_wanted = [&](const auto& name) { return belongs_to(name, makefile, folders); };
    std::set<std::string> seen = files_to_build(makefile);
    Strings found;
    Strings starts;
    for (const TestRecipe& recipe : makefile.tests) {
      if (!is_wanted(recipe.name)) continue;
      starts = joined(std::move(starts), needs_of(recipe.log, makefile));
      starts = joined(std::move(starts), needs_of(recipe.name, makefile));
      starts.push_back(recipe.name);
    }
    if (!starts.empty() || is_in_any(makefile.folder, folders))
      starts = joined(joined({"check", "check-am"}, makefile.list("kpack_helpers")), starts);
    for (const auto& start : starts) find_recipes(start, makefile, seen, found);
    for (const auto& target : found) tests.push_back(recipe_as_test(target, makefile, top));
  }
  return tests;
}

std::vector<TestSpec> AutomakeTree::tests(const Strings& folders, bool is_partly_built) const {
  // Many tests skip, or even pass, without a helper. So a script needs all that make would build.
  std::string missing_in_tree;
  for (const Makefile& makefile : makefiles_) {
    if (missing_in_tree.empty())
      missing_in_tree = first_missing(makefile.list("kpack_built"), makefile);
  }
  std::vector<TestSpec> tests;
  std::set<std::string> ids;
  for (const Makefile& makefile : makefiles_) {
    refuse_own_rules(makefile, folders);
    Strings helpers = makefile.list("kpack_helpers");
    const std::string missing_for_scripts = first_missing(helpers, makefile);
    const Strings listed = makefile.list("TESTS");
    std::erase_if(helpers, [&](const auto& name) { return contains(listed, name); });
    const std::string missing_for_programs =
        is_partly_built ? "" : first_missing(helpers, makefile);
    const auto add = [&](TestSpec test, const TestRecipe& recipe) {
      Strings missing{test.unbuilt};
      // After a whole build, what is still missing is a target that makes no file.
      if (!is_built || is_partly_built) {
        missing.push_back(first_missing(files_for(recipe, makefile), makefile));
        missing = joined(missing, is_program(makefile.locate(recipe.name))
                                      ? Strings{missing_for_programs}
                                      : Strings{missing_for_scripts, missing_in_tree});
      }
      std::erase(missing, "");
      if (!missing.empty()) test.unbuilt = missing.front();
      tests.push_back(std::move(test));
    };
    FolderTests(makefile, top, ids).for_each(folders, add);
  }
  return tests;
}

// `make check TESTS=` would build the same files, but it would also run check-local.
std::vector<Strings> AutomakeTree::build_steps(const Strings& targets) const {
  const auto make_in = [](const std::string& folder, const Strings& goals) {
    return joined({"make", "--no-print-directory", "-C", folder, sformat("-j{}", usable_cores())},
                  goals);
  };
  std::vector<Strings> steps;
  // A Makefile has no rule for another folder's library, and no target depends on BUILT_SOURCES.
  if (targets.empty() || makefiles_.size() != 1 || !makefiles_[0].value("BUILT_SOURCES").empty())
    steps.push_back(make_in(top, {"all"}));
  Strings unknown = targets;
  for (const Makefile& makefile : makefiles_) {
    Strings goals = makefile.list("kpack_helpers");
    for (const TestRecipe& recipe : makefile.tests)
      goals = joined(std::move(goals), files_for(recipe, makefile));
    if (!targets.empty()) {
      std::erase_if(goals, [&](const auto& goal) {
        return makefiles_.size() == 1 || !matches_any({"*.la", "*.a"}, goal);
      });
    }
    // Both "fft" and "tests/fft" name the program fft of tests/Makefile.
    for (const auto& target : targets) {
      const std::string path = relative_path(normal_path(join_path(top, target)), makefile.folder);
      const std::string goal = makefile.rule(target).is_target ? target : path;
      if (!makefile.rule(goal).is_target || makefile.is_phony(goal)) continue;
      goals.push_back(goal);
      std::erase(unknown, target);
    }
    if (!goals.empty())
      steps.push_back(make_in(makefile.folder, joined(makefile.arguments, goals)));
  }
  if (!unknown.empty()) steps.push_back(make_in(top, unknown));
  return steps;
}

Strings AutomakeTree::wrappers_to_relink() const {
  Strings paths;
  for (const Makefile& makefile : makefiles_) {
    for (const auto& file : joined(makefile.list("kpack_built"), makefile.list("kpack_helpers"))) {
      const std::string path = makefile.locate(file);
      if (LibtoolWrapper::at(path).value_or(LibtoolWrapper{}).must_relink) paths.push_back(path);
    }
  }
  return paths;
}

Strings AutomakeTree::changed_files() const {
  std::set<std::string> changed;
  for (const Makefile& makefile : makefiles_) {
    const auto compare = [&](const std::string& target, const Strings& inputs) {
      changed.merge(inputs_newer_than(target, inputs, makefile));
    };
    compare("Makefile", {"Makefile.am"});
    for (const auto& target : files_to_build(makefile)) {
      if (!target.ends_with(".log") && !target.ends_with(".trs"))
        compare(target, makefile.rule(target).prerequisites);
    }
    for (const auto& [target, rule] : makefile.rules) {
      if (target.ends_with(".o") || target.ends_with(".lo")) compare(target, rule.prerequisites);
    }
  }
  return {changed.begin(), changed.end()};
}

Root AutomakeTree::root() const {
  Root root{Root::Kind::source_tree, top, top, {}, {top, source}};
  const auto state = std::make_shared<std::set<std::string>>();
  const auto built = std::make_shared<std::set<std::string>>();
  for (const Makefile& makefile : makefiles_) {
    for (const char* variable : {"abs_top_builddir", "abs_top_srcdir"}) {
      const std::string spelling = normal_path(makefile.value(variable));
      const auto real = try_real_path(spelling);
      if ((real == top || real == source) && !contains(root.spellings, spelling))
        root.spellings.push_back(spelling);
    }
    const auto path_of = [&](const std::string& file) {
      return normal_path(file.starts_with('/') ? file : join_path(makefile.folder, file));
    };
    if (makefile.is_automakes()) state->insert(path_of("Makefile"));
    for (const auto& log : joined(makefile.list("TEST_LOGS"), makefile.list("TEST_SUITE_LOG"))) {
      state->insert(path_of(log));
      state->insert(path_of(log.substr(0, log.rfind('.')) + ".trs"));
    }
    Strings files = joined(configured_files(makefile.folder), makefile.list("kpack_helpers"));
    files = joined(joined(std::move(files), makefile.list("kpack_built")), makefile.list("TESTS"));
    for (const auto& named : makefile.rules) files.push_back(named.first);
    for (const auto& file : files) {
      for (std::string path = path_of(file); is_within(path, top) && built->insert(path).second;)
        path = parent_of(path);
    }
  }
  root.is_state = [state, top = top](const std::string& path) {
    return state->contains(path) || is_autotools_state(path, top);
  };
  root.is_built = [built](const std::string& path) {
    return built->contains(path) || contains(path + "/", "/.libs/");
  };
  root.declarations = "Makefile";
  return root;
}

}  // namespace kpack
