// Explains a test whose program has not been built.
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "sources/ctest/ctest_import.hpp"

namespace kpack {
namespace {

// ctest leaves out a command whose program it cannot find, so that is read from the test's file.
std::string program_in_ctest_files(const std::string& name, const std::string& folder) {
  for (const auto& line : lines_of(try_read_file(join_path(folder, ctest_file)).value_or(""))) {
    const std::string plain =
        replace_all(replace_all(std::string(trim(line)), "[=[", ""), "]=]", "");
    const std::string start = sformat("add_test({} \"", name);
    if (plain.starts_with(start))
      return plain.substr(start.size(), plain.find('"', start.size()) - start.size());
  }
  for (const auto& below :
       ctest_folders(folder, [&](const auto& each) { return each != folder; })) {
    if (std::string program = program_in_ctest_files(name, below); !program.empty()) return program;
  }
  return {};
}

Strings lines_in(const std::string& path) {
  return lines_of(try_read_file(path).value_or(""));
}

// A target's file may have another name than the target.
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

class MissingPrograms {
 public:
  explicit MissingPrograms(const CtestTree& tree) : tree_(tree) {}

  // The path of what the test lacks, which is "" if that is not known.
  std::optional<std::string> missing_program(const CtestTest& test) {
    if (test.setup.disabled) return std::nullopt;
    if (test.program.empty()) return "";
    if (contains(test.setup.arguments, "--build")) return std::nullopt;
    for (const auto& argument : test.setup.arguments) {
      if (is_in_build(argument) && !status_of(argument) && is_target(argument)) return argument;
    }
    return std::nullopt;
  }

  std::string hint_for(const std::string& test, const std::string& program) {
    const auto unbuilt = test.find("_NOT_BUILT");
    if (!tree_.cmake || (unbuilt == std::string::npos && !is_in_build(program)))
      return "build or install it";
    std::string target = is_target(program) ? targets_->at(program) : name_of(program);
    if (unbuilt != std::string::npos) target = test.substr(0, unbuilt);
    return sformat("build it: cmake --build {} --target {}, or add --build",
                   shell_quote(shown_path(tree_.build)), shell_quote(target));
  }

 private:
  [[nodiscard]] bool is_in_build(const std::string& path) const {
    return tree_.cmake && is_within(path, tree_.cmake->value("CMAKE_CACHEFILE_DIR"));
  }

  bool is_target(const std::string& path) {
    if (!targets_) targets_ = targets_by_file(*tree_.cmake);
    return targets_->contains(path);
  }

  const CtestTree& tree_;
  std::optional<std::map<std::string, std::string>> targets_;
};

}  // namespace

void refuse_unbuilt(const CtestTree& tree) {
  MissingPrograms finder(tree);
  Strings names;
  std::string program;
  for (const CtestTest& test : tree.tests) {
    const auto missing = finder.missing_program(test);
    if (missing && names.empty()) program = *missing;
    if (missing) names.push_back(test.name);
  }
  if (names.empty()) return;
  const std::string& name = names.front();
  if (program.empty()) program = program_in_ctest_files(name, tree.build);
  const Strings others(names.begin() + 1, names.end());
  throw Error(sformat("the program of the test {} is not there{}{}", name,
                      program.empty() ? "" : ": " + shown_path(program),
                      others.empty() ? "" : "\n  nor are those of " + some_of(others, 4)),
              finder.hint_for(name, program));
}

}  // namespace kpack
