#include "sources/ctest/ctest_import.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "host/test_command.hpp"
#include "model/file_info.hpp"
#include "process/spawn.hpp"
#include "sources/cmake/build_tree.hpp"

namespace kpack {
namespace {

Strings lines_in(const std::string& path) {
  return lines_of(try_read_file(path).value_or(""));
}

// ctest omits a command whose program is missing. So this reads each test's program, by the test's
// name, from the CTest files at and below `folder`.
void read_programs(const std::string& folder, std::map<std::string, std::string>& programs) {
  constexpr std::string_view start = "add_test(";
  for (const auto& line : lines_in(join_path(folder, ctest_file))) {
    const std::string plain =
        replace_all(replace_all(std::string(trim(line)), "[=[", ""), "]=]", "");
    const auto quote = plain.find(" \"");
    if (!plain.starts_with(start) || quote == std::string::npos) continue;
    programs.emplace(plain.substr(start.size(), quote - start.size()),
                     plain.substr(quote + 2, plain.find('"', quote + 2) - quote - 2));
  }
  for (const auto& below : ctest_folders(folder, [&](const auto& each) { return each != folder; }))
    read_programs(below, programs);
}

// Returns the target that builds each file, since a file may have another name than its target.
std::map<std::string, std::string> targets_by_file(const BuildTree& tree) {
  std::map<std::string, std::string> targets;
  const auto add = [&](const std::string& line, std::string_view mark, const std::string& name) {
    const auto at = line.find(mark);
    if (at == std::string::npos || contains(name, "/") || name == "all") return;
    const std::string file = line.substr(at + mark.size());
    if (!contains(file, "CMakeFiles/"))
      targets[join_path(tree.value("CMAKE_CACHEFILE_DIR"), file)] = name;
  };
  for (const auto& line : lines_in(tree.folder + "/build.ninja")) {
    if (line.starts_with("build ")) add(line, ": phony ", line.substr(6, line.find(':') - 6));
  }
  for (const auto& folder : lines_in(tree.folder + "/CMakeFiles/TargetDirectories.txt")) {
    const std::string name = name_of(folder).substr(0, name_of(folder).rfind('.'));
    for (const auto& line : lines_in(folder + "/build.make")) add(line, "/build: ", name);
  }
  return targets;
}

// Tells which CMake target builds a missing file.
struct TargetFinder {
  const CtestTree& tree;
  std::optional<std::map<std::string, std::string>> by_file;  // Read only if a file is missing.

  [[nodiscard]] bool is_in_build(const std::string& path) const {
    return tree.cmake && is_within(path, tree.cmake->value("CMAKE_CACHEFILE_DIR"));
  }

  bool is_unbuilt(const std::string& path) {
    if (!is_in_build(path) || status_of(path)) return false;
    if (!by_file) by_file = targets_by_file(*tree.cmake);
    return by_file->contains(path);
  }

  std::string hint_for(const std::string& test, const std::string& program) {
    const auto unbuilt = test.find("_NOT_BUILT");
    if (!tree.cmake || (unbuilt == std::string::npos && !is_in_build(program)))
      return "build or install it";
    std::string target = is_unbuilt(program) ? by_file->at(program) : name_of(program);
    if (unbuilt != std::string::npos) target = test.substr(0, unbuilt);
    return sformat("build it: cmake --build {} --target {}, or add --build",
                   shell_quote(shown_path(tree.build)), shell_quote(target));
  }
};

// Notes each test whose program, or a program in whose arguments, is missing.
void note_unbuilt(CtestTree& tree) {
  TargetFinder targets{tree};
  std::optional<std::map<std::string, std::string>> programs;  // Read only if one is missing.
  for (CtestTest& test : tree.tests) {
    const Strings& arguments = test.setup.arguments;
    if (test.setup.disabled || contains(arguments, "--build")) continue;
    const auto missing =
        std::ranges::find_if(arguments, [&](const auto& word) { return targets.is_unbuilt(word); });
    if (!test.program.empty() && missing == arguments.end()) continue;
    if (test.program.empty() && !programs) read_programs(tree.build, programs.emplace());
    test.unbuilt = test.program.empty() ? programs.value()[test.name] : *missing;
    test.how_to_build = targets.hint_for(test.name, test.unbuilt);
    if (test.unbuilt.empty()) test.unbuilt = test.name;
  }
}

// Removes CMAKE_CROSSCOMPILING_EMULATOR from a command, since the target runs the program natively.
// The variables that `env` and qemu's -E set are kept.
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

// Returns ctest's list of the tests in `folders`. ctest runs in a scratch folder, because in the
// tree itself it would wipe the log of the last run.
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

// Sets CTest's variables for RESOURCE_GROUPS. A test sees only its own GPUs, so ids count from 0.
void take_resource_groups(const json& groups, CtestTest& test) {
  Strings& environment = test.setup.environment;
  for (std::size_t number = 0; number < groups.size(); ++number) {
    std::map<std::string, Strings> by_type;
    for (const json& need : groups[number].at("requirements")) {
      const std::string type = need.at(".type");
      const bool is_gpu = contains(type, "gpu");
      if (!is_gpu) test.ignored.insert("RESOURCE_GROUPS for " + type);
      const auto slots = need.at("slots").get<std::size_t>();
      const std::string id = is_gpu ? gpu_number_at(test.gpus++) : "0";
      by_type[type].push_back(sformat("id:{},slots:{}", id, slots));
      if (is_gpu) test.gpu_slots += slots;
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

CtestTest read_test(const json& object) {
  std::map<std::string, json> properties;
  for (const json& property : object.value("properties", json::array()))
    properties[property.at("name")] = property.at("value");
  const auto take = [&](const char* name, auto& into) {
    if (const auto property = properties.extract(name)) property.mapped().get_to(into);
  };
  CtestTest test{.name = object.at("name")};
  SuiteSetup& setup = test.setup;
  setup.arguments = object.value("command", Strings{});
  setup.judging.exit_77_fails = true;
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
  if (properties.contains("SKIP_RETURN_CODE"))
    take("SKIP_RETURN_CODE", setup.judging.skip_codes.emplace_back());
  take("RUN_SERIAL", setup.ordering.serial);
  take("RESOURCE_LOCK", setup.ordering.locks);
  take("PROCESSORS", setup.ordering.processors);
  take("DEPENDS", test.depends);
  take("FIXTURES_SETUP", test.sets_up);
  take("FIXTURES_CLEANUP", test.cleans_up);
  take("FIXTURES_REQUIRED", test.requires_fixtures);
  take("ATTACHED_FILES", setup.reporting.attached);
  take("ATTACHED_FILES_ON_FAIL", setup.reporting.attached_on_failure);
  json measurements = json::array();
  take("MEASUREMENT", measurements);
  for (const json& each : measurements) {
    setup.reporting.measurements.push_back(
        sformat("{}={}", each.value("measurement", ""), each.value("value", "")));
  }
  if (const auto groups = properties.extract("RESOURCE_GROUPS"))
    take_resource_groups(groups.mapped(), test);
  setup.environment.insert(setup.environment.begin(), "CTEST_INTERACTIVE_DEBUG_MODE=1");
  for (const auto& [name, value] : properties) {
    // These properties only inform, or order tests by their duration, which kpack measures itself.
    if (!matches_any({"COST", "DEF_SOURCE_LINE", "_*"}, name)) test.ignored.insert(name);
  }
  if (setup.arguments.empty()) return test;
  drop_emulator(setup);
  const std::string& program = setup.arguments.front();
  test.program = normal_path(join_path(program.starts_with('/') ? "" : setup.folder, program));
  setup.arguments.erase(setup.arguments.begin());
  return test;
}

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
    const auto is_built = [](const json& test) { return test.contains("command"); };
    if (std::all_of(tests.begin(), tests.end(), is_built)) return name;
  }
  return names.front();
}

void take_settings_of_tree(CtestTree& tree, const Logger& warn) {
  constexpr std::string_view key = "TimeOut:";
  for (const auto& line : lines_in(join_path(tree.build, "DartConfiguration.tcl"))) {
    constexpr std::uint64_t usual = 1500;  // The default, which --timeout may replace.
    const std::uint64_t seconds =
        line.starts_with(key) ? whole_number(trim(line.substr(key.size()))).value_or(usual) : usual;
    if (seconds == usual) continue;
    for (CtestTest& test : tree.tests) {
      if (test.setup.timeout == 0) test.setup.timeout = static_cast<double>(seconds);
    }
  }
  for (const char* step : {"CTEST_CUSTOM_PRE_TEST", "CTEST_CUSTOM_POST_TEST"}) {
    if (contains(try_read_file(join_path(tree.build, custom_file)).value_or(""), step))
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
  for (const json& object : ask_ctest(ctest, folders, chosen))
    tree.tests.push_back(read_test(object));
  // A prerequisite may be defined in another folder, so then the whole tree is read.
  const bool has_prerequisites = std::ranges::any_of(tree.tests, [](const CtestTest& test) {
    return !test.depends.empty() || !test.requires_fixtures.empty();
  });
  const Strings tops = has_prerequisites ? ctest_folders(tree.build) : folders;
  const auto is_below_tops = [&](const auto& folder) {
    return std::ranges::any_of(tops, [&](const auto& top) { return is_within(folder, top); });
  };
  if (tops != folders && std::ranges::all_of(folders, is_below_tops)) {
    std::set<std::string> wanted;
    for (const CtestTest& test : std::exchange(tree.tests, {})) wanted.insert(test.name);
    for (const json& object : ask_ctest(ctest, tops, chosen)) {
      CtestTest& test = tree.tests.emplace_back(read_test(object));
      test.is_wanted = wanted.contains(test.name);
    }
  }
  order_tests(tree.tests);
  std::map<std::string, Strings> users;  // The tests that set each ignored property.
  for (const CtestTest& test : tree.tests) {
    for (const auto& property : test.ignored) users[property].push_back(test.name);
    check_settings(test);
  }
  for (const auto& [property, tests] : users) {
    warn(sformat("CTest's {} is not honoured, and is set for {}", property, some_of(tests, 4)));
  }
  take_settings_of_tree(tree, warn);
  note_unbuilt(tree);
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
  for (const auto& line : lines_in(join_path(folder, ctest_file))) {
    if (line.starts_with(mark)) return try_real_path(line.substr(mark.size())).value_or("");
  }
  return {};
}

}  // namespace kpack
