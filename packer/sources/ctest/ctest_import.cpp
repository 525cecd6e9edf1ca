#include "sources/ctest/ctest_import.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/cmake_regex.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "model/file_info.hpp"
#include "process/capture.hpp"
#include "sources/cmake/cmake_text.hpp"
#include "sources/ctest/ctest_order.hpp"

namespace kpack {
namespace {

// CMAKE_CROSSCOMPILING_EMULATOR comes before a program that the target can run by itself. The
// variables of `env` and of qemu's -E stay.
void drop_emulator(SuiteSetup& setup) {
  Strings& command = setup.arguments;
  const auto is_variable = [](const std::string& word) { return matches_glob("[!-/]*=*", word); };
  const auto qemu = name_of(command.front()) == "env"
                        ? std::find_if_not(command.begin() + 1, command.end(), is_variable)
                        : command.begin();
  if (qemu == command.end() || !name_of(*qemu).starts_with(std::string("qemu-") + other_cpu.uname))
    return;
  const auto program = std::find_if(qemu, command.end(), [](const std::string& word) {
    return cpu_of_program(word) == &other_cpu;
  });
  if (program == command.end()) return;
  for (auto word = command.begin() + 1; word != program; ++word) {
    if (word < qemu && !word->starts_with("QEMU_")) setup.environment.push_back(*word);
    for (auto& variable : word > qemu && word[-1] == "-E" ? split(*word, ",") : Strings{})
      setup.environment.push_back(std::move(variable));
  }
  command.erase(command.begin(), program);
}

using nlohmann::json;

constexpr double seconds_to_list = 1500;  // ctest may start each program, to discover its cases.
constexpr const char* custom_file = "CTestCustom.cmake";  // This may name tests to ignore.
constexpr std::size_t longest_list = std::size_t{1} << 30U;

// Asked in the tree itself, ctest would write to it, and wipe the log of the last run.
json ask_ctest(const std::string& ctest, const Strings& folders, const std::string& configuration) {
  const ScratchFolder scratch;
  const Fd file = Fd::open(join_path(scratch.path(), ctest_file), O_WRONLY | O_CREAT);
  for (const auto& folder : folders) file.write(sformat("subdirs({})\n", cmake_quote(folder)));
  const auto tree = BuildTree::around(folders.front());
  Fd::open(join_path(scratch.path(), custom_file), O_WRONLY | O_CREAT)
      .write(sformat("include({} OPTIONAL)\nset(CTEST_CUSTOM_PRE_TEST "
                     "\"\")\nset(CTEST_CUSTOM_POST_TEST \"\")\n",
                     cmake_quote(join_path(tree ? tree->folder : folders.front(), custom_file))));
  Command command{{ctest, "--show-only=json-v1"}, Environment::inherited(), scratch.path()};
  if (!configuration.empty())
    command.arguments.insert(command.arguments.end(), {"-C", configuration});
  const auto [ending, output] = run_captured(command, seconds_to_list, longest_list);
  const auto start = output.starts_with("{\n") ? 0 : output.rfind("\n{\n");
  const auto end = output.rfind("\n}");
  json list = ending.exited_with(0) && start < end && end != std::string::npos
                  ? json::parse(output.substr(start, end + 2 - start), nullptr, false)
                  : json();
  if (list.contains("tests")) return std::move(list["tests"]);
  throw Error(sformat("ctest cannot list the tests of {}: it {}\n{}", shown_path(folders.front()),
                      ending.describe(), trim(output.substr(0, 4000))),
              "build the project, and see that ctest -N works there; it takes CMake 3.14 or later");
}

// The process is confined to its GPUs, so they count from 0.
void take_resource_groups(const json& groups, CtestTest& test, std::set<std::string>& ignored) {
  Strings& environment = test.setup.environment;
  for (std::size_t number = 0; number < groups.size(); ++number) {
    std::map<std::string, Strings> by_type;
    for (const json& need : groups[number].at("requirements")) {
      const std::string type = need.at(".type");
      if (!contains(type, "gpu")) ignored.insert("RESOURCE_GROUPS for " + type);
      by_type[type].push_back(sformat("id:{},slots:{}", contains(type, "gpu") ? test.gpus++ : 0,
                                      need.at("slots").get<int>()));
    }
    Strings types;
    for (auto [type, shares] : by_type) {
      types.push_back(type);
      std::string name = type;
      for (char& c : name) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
      environment.push_back(
          sformat("CTEST_RESOURCE_GROUP_{}_{}={}", number, name, join(shares, ";")));
    }
    environment.push_back(sformat("CTEST_RESOURCE_GROUP_{}={}", number, join(types, ",")));
  }
  environment.push_back(sformat("CTEST_RESOURCE_GROUP_COUNT={}", groups.size()));
}

class TestReader {
 public:
  TestReader(const json& object, std::set<std::string>& ignored) {
    for (const json& property : object.value("properties", json::array()))
      properties_[property.at("name")] = property.at("value");
    test.name = object.at("name");
    SuiteSetup& setup = test.setup;
    setup.arguments = object.value("command", Strings{});
    setup.judging.exit_77_fails = true;
    take_all(setup);
    if (const auto groups = properties_.extract("RESOURCE_GROUPS"))
      take_resource_groups(groups.mapped(), test, ignored);
    setup.environment.insert(setup.environment.begin(), "CTEST_INTERACTIVE_DEBUG_MODE=1");
    for (const auto& property : properties_) {
      // These only inform, or order tests by their length, which we measure.
      if (!matches_any({"COST", "DEF_SOURCE_LINE", "_*"}, property.first))
        ignored.insert(property.first);
    }
    if (setup.arguments.empty()) return;
    drop_emulator(setup);
    test.program = normal_path(
        join_path(setup.arguments[0].starts_with('/') ? "" : setup.folder, setup.arguments[0]));
    setup.arguments.erase(setup.arguments.begin());
  }

  CtestTest test;
  Relations relations;

 private:
  template <typename T>
  void take(const char* name, T& into) {
    if (const auto property = properties_.extract(name)) property.mapped().get_to(into);
  }

  void take_all(SuiteSetup& setup) {
    take("WORKING_DIRECTORY", setup.folder);
    take("ENVIRONMENT", setup.environment);
    take("ENVIRONMENT_MODIFICATION", setup.modifications);
    take("REQUIRED_FILES", setup.required_files);
    take("LABELS", setup.labels);
    take("TIMEOUT", setup.timeout);
    take("DISABLED", setup.disabled);
    take("WILL_FAIL", setup.judging.will_fail);
    take("PASS_REGULAR_EXPRESSION", setup.judging.pass_expressions);
    take("FAIL_REGULAR_EXPRESSION", setup.judging.fail_expressions);
    take("SKIP_REGULAR_EXPRESSION", setup.judging.skip_expressions);
    if (properties_.contains("SKIP_RETURN_CODE"))
      take("SKIP_RETURN_CODE", setup.judging.skip_codes.emplace_back());
    take("RUN_SERIAL", setup.ordering.serial);
    take("RESOURCE_LOCK", setup.ordering.locks);
    take("PROCESSORS", setup.ordering.processors);
    take("DEPENDS", relations.depends);
    take("FIXTURES_SETUP", relations.sets_up);
    take("FIXTURES_CLEANUP", relations.cleans_up);
    take("FIXTURES_REQUIRED", relations.requires_fixtures);
  }

  std::map<std::string, json> properties_;
};

void check_settings(const CtestTest& test) {
  const Judging& rules = test.setup.judging;
  try {
    for (const Strings* list :
         {&rules.pass_expressions, &rules.fail_expressions, &rules.skip_expressions}) {
      for (const auto& expression : *list) matches_cmake_regex(expression, "");
    }
    for (const auto& change : test.setup.modifications) {
      if (!matches_any({"*=reset:*", "*=set:*", "*=unset:*", "*=string_*pend:*",
                        "*=path_list_*pend:*", "*=cmake_list_*pend:*"},
                       change)) {
        throw Error(sformat("\"{}\" is not an ENVIRONMENT_MODIFICATION", change),
                    "write NAME=OPERATION:VALUE");
      }
    }
  } catch (const Error& error) {
    throw Error(sformat("in the test {}, {}", test.name, error.what()), error.hint());
  }
}

// A tree of several configurations lists its tests only for one that is named.
std::string choose_configuration(const std::string& ctest, const Strings& folders,
                                 const CtestTree& tree) {
  const std::string all = tree.cmake ? tree.cmake->value("CMAKE_CONFIGURATION_TYPES") : "";
  if (all.empty()) return {};
  const Strings names = split(all, ";");
  for (const auto& name : names) {
    const json tests = ask_ctest(ctest, folders, name);
    if (std::all_of(tests.begin(), tests.end(),
                    [](const json& test) { return test.contains("command"); }))
      return name;
  }
  return names.front();
}

void take_settings_of_tree(CtestTree& tree, const Logger& warn) {
  const auto text_of = [&](const char* name) {
    return try_read_file(join_path(tree.build, name)).value_or("");
  };
  constexpr std::string_view key = "TimeOut:";
  for (const auto& line : lines_of(text_of("DartConfiguration.tcl"))) {
    constexpr std::uint64_t usual = 1500;  // CTest's and ours, which --timeout may replace.
    const std::uint64_t seconds =
        line.starts_with(key) ? whole_number(trim(line.substr(key.size()))).value_or(usual) : usual;
    if (seconds == usual) continue;
    for (CtestTest& test : tree.tests) {
      if (test.setup.timeout == 0) test.setup.timeout = static_cast<double>(seconds);
    }
  }
  for (const char* step : {"CTEST_CUSTOM_PRE_TEST", "CTEST_CUSTOM_POST_TEST"}) {
    if (contains(text_of(custom_file), step))
      warn(sformat("{} is not honoured; make it a fixture", step));
  }
}

CtestTree locate(const std::string& folder) {
  CtestTree tree{.build = real_path(folder), .cmake = BuildTree::around(folder)};
  // A tree may be installed into a build tree.
  if (tree.cmake && tree.build != tree.cmake->folder && source_of_ctest_folder(folder).empty())
    tree.cmake.reset();
  if (tree.cmake) {
    tree.build = tree.cmake->folder;
    tree.source = try_real_path(tree.cmake->source()).value_or("");
    tree.spellings = {tree.source, tree.cmake->source(), tree.cmake->value("CMAKE_CACHEFILE_DIR")};
  }
  tree.spellings.push_back(tree.build);
  std::erase_if(tree.spellings, [&](const auto& path) {
    const auto real = try_real_path(path);
    return real != tree.build && real != tree.source;
  });
  return tree;
}

}  // namespace

CtestTree import_ctest(const Strings& folders, const std::string& configuration,
                       const Logger& warn) {
  CtestTree tree = locate(folders.front());
  if (tree.cmake && !configuration.empty() &&
      tree.cmake->value("CMAKE_CONFIGURATION_TYPES").empty() &&
      lower_case(tree.cmake->value("CMAKE_BUILD_TYPE")) != lower_case(configuration)) {
    throw Error(sformat("{} is not built as {}", shown_path(tree.build), configuration),
                "add --build, or choose another tree with --build-dir");
  }
  const std::string own = tree.cmake ? tree.cmake->value("CMAKE_CTEST_COMMAND") : "";
  const std::string ctest = is_file(own) ? own : find_cmake_tool("ctest");
  const std::string chosen =
      configuration.empty() ? choose_configuration(ctest, folders, tree) : configuration;
  json wanted = ask_ctest(ctest, folders, chosen);
  std::set<std::string> names;
  bool has_relations = false;
  for (const json& test : wanted) {
    names.insert(test.at("name").get<std::string>());
    for (const json& property : test.value("properties", json::array())) {
      has_relations |=
          property.at("name") == "DEPENDS" || property.at("name") == "FIXTURES_REQUIRED";
    }
  }
  // A prerequisite may be defined in another folder.
  const Strings tops = has_relations ? ctest_folders(tree.build) : folders;
  const bool is_part =
      tops != folders && std::ranges::all_of(folders, [&](const auto& folder) {
        return std::ranges::any_of(tops, [&](const auto& top) { return is_within(folder, top); });
      });

  std::vector<Relations> relations;
  std::vector<std::set<std::string>> ignored;
  for (const json& object : is_part ? ask_ctest(ctest, tops, chosen) : std::move(wanted)) {
    TestReader reader(object, ignored.emplace_back());
    reader.relations.is_wanted = names.contains(reader.test.name);
    tree.tests.push_back(std::move(reader.test));
    relations.push_back(std::move(reader.relations));
  }
  const std::vector<bool> needed = order_tests(tree.tests, relations);
  std::vector<CtestTest> kept;
  std::map<std::string, Strings> users;  // By property.
  for (std::size_t i = 0; i < needed.size(); ++i) {
    if (!needed[i]) continue;
    for (const auto& property : ignored[i]) users[property].push_back(tree.tests[i].name);
    check_settings(kept.emplace_back(std::move(tree.tests[i])));
  }
  tree.tests = std::move(kept);
  for (const auto& [property, tests] : users) {
    warn(sformat("CTest's {} is not honoured, and is set for {}", property, some_of(tests, 4)));
  }
  take_settings_of_tree(tree, warn);
  refuse_unbuilt(tree);
  return tree;
}

Strings ctest_folders(const std::string& folder,
                      const std::function<bool(const std::string&)>& wanted) {
  if (is_file(join_path(folder, ctest_file)) && (!wanted || wanted(folder))) return {folder};
  Strings found;
  for (const auto& path : paths_matching(folder, "*")) {
    if (!is_folder(path) || read_link(path) || is_build_tree(path) ||
        matches_any({".*", "CMakeFiles", "_deps"}, name_of(path)))
      continue;
    for (auto& below : ctest_folders(path, wanted)) found.push_back(std::move(below));
  }
  return found;
}

std::string source_of_ctest_folder(const std::string& folder) {
  constexpr std::string_view mark = "# Source directory: ";
  for (const auto& line : lines_of(try_read_file(join_path(folder, ctest_file)).value_or(""))) {
    if (line.starts_with(mark)) return try_real_path(line.substr(mark.size())).value_or("");
  }
  return {};
}

}  // namespace kpack
