#include "commands/named_test.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "report/terminal.hpp"
#include "run/selection.hpp"

namespace kpack {
namespace {

// Returns the test with exactly this id, among those that are known without asking a program.
std::optional<NamedTest> find_known(const std::string& id, const Manifest& manifest) {
  for (const Suite& suite : manifest.suites) {
    if (suite.id == id) return NamedTest{&suite};
    for (const NamedCase& test : suite.setup.cases) {
      if (test.id == id) return NamedTest{&suite, Case{.name = test.name, .id = test.id}};
    }
  }
  return std::nullopt;
}

// Returns `id` as --list would spell it.
std::string listed_form(const std::string& id, const Manifest& manifest) {
  Strings ids{id};
  Strings none;
  for (const Framework* framework : all_frameworks()) {
    if (framework->hooks != nullptr) framework->hooks->resolve_ids(ids, none, manifest);
  }
  const std::string& found = ids.empty() ? id : ids.front();
  return found.starts_with("./") ? found.substr(2) : found;
}

bool may_have_case(const Suite& suite, const std::string& id) {
  const SuiteOutline outline = outline_of(suite);
  return outline.framework->has_cases && IdSet({id}).reaches_into(suite.id, outline.test_files());
}

// Returns the suite's command, without what its adapter adds.
Command suite_command(const Suite& suite, const ForwardedOptions& options, const Manifest& manifest,
                      const Unpacked& unpacked, const std::optional<Strings>& wrapper) {
  const TestSite& site = unpacked.site;
  if (suite.setup.disabled && suite.path.empty() && suite.interpreter.empty())
    throw Error(suite.id + " is disabled, and has no program", "enable the test, and pack again");
  if (suite.uses_host_python() && site.host_python.empty())
    throw Error(suite.id + " needs this host's Python, and there is none", "see --doctor");
  Command command = test_command(suite, site, wrapper.value_or(Strings{}), !wrapper);
  if (const CommandLineHooks* hooks = framework_named(suite.framework).hooks) {
    const std::string root = site.to_old.apply(site.path_of(layout::root));
    hooks->forward(options, suite, manifest, root, command);
  }
  // These variables could leave the program with no case to run.
  for (const char* name : {"GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX", "GTEST_FILTER"}) {
    if (!options.ids.empty()) command.environment.unset(name);
  }
  return command;
}

std::string new_scratch_path(const Unpacked& unpacked) {
  return join_path(unpacked.workspace->scratch_folder(), unique_name());
}

std::vector<Case> list_cases(const Suite& suite, const std::string& id, const Manifest& manifest,
                             const Unpacked& unpacked, const TimeLimits& limits) {
  if (auto known = outline_of(suite).known_cases()) return std::move(*known);
  Command command = suite_command(suite, {.ids = {id}}, manifest, unpacked, std::nullopt);
  const Request request{.action = Request::Action::list};
  const auto session =
      framework_named(suite.framework).start(request, new_scratch_path(unpacked), command);
  const Captured captured = run_captured(command, limits.listing, longest_console_list);
  ProcessReport report{.ending = captured.ending, .output = captured.output};
  session->read(captured.output);
  session->poll_files();
  session->finish(report);
  if (report.listed) return std::move(*report.listed);
  if (!captured.output.empty()) print_note(trim(captured.output));
  throw Error(sformat("{} {} when asked to list its tests", suite.id, captured.ending.describe()),
              sformat("give the whole suite's id, {}, which needs no list", shell_quote(suite.id)));
}

// Compares an id with the tests that are offered, as the selection of a run does.
class IdSearch {
 public:
  explicit IdSearch(const std::string& id) : id_(id), ids_({id}), nearest_(id) {}

  void offer(const SuiteOutline& outline, NamedTest test) {
    const Case named = test.only_case.value_or(Case{});
    const std::string full_id = outline.id_of(named);
    const std::string by_name = test_id(outline.id, named.name);
    nearest_.offer(full_id);
    // A file that could not be loaded stands for every case in it, and running it shows why.
    const bool stands_for_it = !named.load_error.empty() && id_.starts_with(full_id + "::");
    if (full_id == id_ || by_name == id_ || stands_for_it) {
      exact_ = std::move(test);
    } else if (ids_.find(by_name) || (!named.id.empty() && ids_.find_case(full_id))) {
      partial_ = std::move(test);
      partial_ids_.push_back(full_id);
    }
  }

  [[nodiscard]] NamedTest result() const {
    if (exact_) return *exact_;
    if (partial_ids_.size() == 1) return partial_;
    if (partial_ids_.empty()) {
      throw usage_error(sformat("no test has the id \"{}\"", id_),
                        nearest_.hint("see --list for the ids"));
    }
    throw usage_error(
        sformat("\"{}\" names {} tests: {}", id_, partial_ids_.size(), some_of(partial_ids_)),
        "give the whole id of one test, or of one suite");
  }

 private:
  std::string id_;
  IdSet ids_;
  NearestMatch nearest_;
  std::optional<NamedTest> exact_;
  NamedTest partial_;
  Strings partial_ids_;
};

}  // namespace

bool looks_like_id(const std::string& word, const Manifest& manifest) {
  if (const auto known = find_known(word, manifest))
    return !outline_of(*known->suite).selects_own_cases();
  if (!contains(word, "::")) return false;
  const std::string id = listed_form(word, manifest);
  return std::ranges::any_of(manifest.suites, [&](const Suite& suite) {
    const std::string file = id.substr(0, id.find("::"));
    return id.starts_with(suite.id + "::") || contains(suite.setup.test_files, file);
  });
}

NamedTest find_named_test(const std::string& id, const Manifest& manifest, const Unpacked& unpacked,
                          const TimeLimits& limits) {
  const std::string listed = listed_form(id, manifest);
  for (const auto& spelling : {id, listed}) {
    if (auto known = find_known(spelling, manifest)) return std::move(*known);
  }
  IdSearch search(listed);
  for (const Suite& suite : manifest.suites) {
    const SuiteOutline outline = outline_of(suite);
    if (suite.setup.cases.empty() && !may_have_case(suite, listed)) {
      search.offer(outline, {&suite});
      continue;
    }
    for (Case& test : list_cases(suite, listed, manifest, unpacked, limits))
      search.offer(outline, {&suite, std::move(test)});
  }
  return search.result();
}

Command framework_command(const Suite& suite, const Strings& arguments, const Manifest& manifest,
                          const Unpacked& unpacked, const Strings& wrapper) {
  return suite_command(suite, {.plain_arguments = arguments}, manifest, unpacked, wrapper);
}

Command command_for(const NamedTest& test, const Manifest& manifest, const Unpacked& unpacked,
                    const std::optional<Strings>& wrapper) {
  const Suite& suite = *test.suite;
  const Framework& framework = framework_named(suite.framework);
  const Case* only = test.only_case ? &*test.only_case : nullptr;
  const Strings ids = only != nullptr ? Strings{outline_of(suite).id_of(*only)} : Strings{};
  Command command = suite_command(suite, {.ids = ids}, manifest, unpacked, wrapper);
  if (framework.hooks != nullptr) {
    // This adapter passes the cases in a file, and leaves the console as it is.
    const Request request{.cases = only != nullptr ? Cases{only} : Cases{}};
    framework.start(request, new_scratch_path(unpacked), command);
  } else if (only != nullptr) {
    add_arguments(command, framework.select_case(*only));
    if (only->twins > 1) {
      print_note(sformat("{} cannot tell {} from {} of a like name, which will run too",
                         framework.title, ids.front(), count_of(only->twins - 1, "case")));
    }
  } else if (!suite.setup.cases.empty()) {
    // The build system gives this flag to each case, because it knows which cases not to start.
    std::erase(command.arguments, "--gtest_also_run_disabled_tests");
  }
  return command;
}

}  // namespace kpack
