#include "options.hpp"

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/format.hpp"

namespace kpack {
namespace {

constexpr const char* footer = R"(Exit codes:
  0  tests ran, and all passed or skipped   4  bad usage
  1  a test failed, or was not run          5  none was selected, or all skipped
  3  the file is damaged, or this host cannot run it

It unpacks into KPACK_CACHE_DIR or, without that, ~/.cache/kpack.)";

}  // namespace

LauncherOptions parse_launcher_options(int argc, const char* const* argv) {
  using Action = LauncherOptions::Action;
  LauncherOptions options{.command = argc > 0 ? argv[0] : "gpu-tests"};
  CLI::App app("Runs the tests that kpack packed into this file.", options.command);
  app.footer(footer);

  std::string junit_path;
  const std::vector selecting{
      app.add_option("ID", options.ids, "Run only these: a folder, a suite, or suite::Case")
          ->type_name(""),
      app.add_option("-k", options.keywords,
                     "Run only tests whose id matches: 'gemm and not large'")
          ->type_name("EXPR")};
  app.add_flag("-v,--verbose", options.verbose, "Print a line for each test");
  app.add_flag("-x,--exitfirst", options.stop_at_failure, "Stop at the first failure");
  auto* junit =
      app.add_option("--junit", junit_path, "Write a JUnit XML report")->type_name("FILE");

  const std::vector<std::pair<Action, CLI::Option*>> questions{
      {Action::list, app.add_flag("--list")->description("Print the ids of the selected tests")},
      {Action::info,
       app.add_flag("--info")->description("Show what is packed, and what the host must supply")},
      {Action::verify, app.add_flag("--verify")->description("Check every byte of this file")},
      {Action::extract, app.add_option("--extract", options.extract_folder,
                                       "Write the packed files into a new folder")
                            ->type_name("DIR")}};
  for (const auto& question : questions) question.second->group("In place of a run");

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return {.action = Action::help, .help = app.help()};
  } catch (const CLI::ParseError& error) {
    throw usage_error(error.what(), sformat("see {} --help", shell_quote(options.command)));
  }

  // An option that would be ignored is refused, lest its user think that tests ran.
  std::vector<const CLI::Option*> given;
  for (const auto& [action, option] : questions) {
    if (option->count() == 0) continue;
    options.action = action;
    given.push_back(option);
  }
  if (junit->count() > 0) given.push_back(junit);
  for (const CLI::Option* option : selecting) {
    const bool selects = options.action == Action::run || options.action == Action::list;
    if (option->count() > 0 && !selects) given.push_back(option);
  }
  if (given.size() > 1) {
    throw usage_error(sformat("{} cannot go with {}", given[0]->get_name(), given[1]->get_name()),
                      "give one at a time");
  }
  if (junit->count() > 0) options.junit_path = junit_path;
  return options;
}

}  // namespace kpack
