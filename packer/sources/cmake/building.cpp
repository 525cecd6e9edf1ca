#include "sources/cmake/building.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/parallel.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "model/file_info.hpp"
#include "process/capture.hpp"
#include "sources/cmake/build_tree.hpp"
#include "sources/cmake/generated.hpp"

namespace kpack {
namespace {

void add(Strings& words, const Strings& more) {
  words.insert(words.end(), more.begin(), more.end());
}

std::string configure(const Stage& stage, const std::string& folder,
                      const std::string& configuration, const Strings& installed) {
  Command command{
      {find_cmake_tool("cmake"), "-S", stage.source}, Environment::inherited(), absolute_path("")};
  Strings& words = command.arguments;
  if (!stage.preset.empty()) add(words, {"--preset", stage.preset});
  if (!folder.empty()) add(words, {"-B", folder});
  const bool is_new = stage.preset.empty() && !is_build_tree(folder);
  if (is_new && !command.environment.get("CMAKE_GENERATOR") &&
      find_program("ninja", command.environment))
    add(words, {"-G", "Ninja"});
  if (!configuration.empty()) words.push_back("-DCMAKE_BUILD_TYPE=" + configuration);
  for (const auto& definition : stage.definitions) words.push_back("-D" + definition);
  if (!installed.empty()) {
    command.environment.set(
        "CMAKE_PREFIX_PATH",
        join(installed, ":") + ":" + command.environment.get("CMAKE_PREFIX_PATH").value_or(""));
  }
  const auto [ending, output] = run_captured(command, 0);
  constexpr std::string_view mark = "-- Build files have been written to: ";
  for (const auto& line : lines_of(output)) {
    if (ending.exited_with(0) && line.starts_with(mark)) return line.substr(mark.size());
  }
  if (ending.exited_with(0) && !folder.empty()) return folder;
  throw Error(sformat("cannot configure {}: cmake {}\n{}", shown_path(stage.source),
                      ending.describe(), trim(output)),
              "give it what it lacks with -D NAME=VALUE or --preset");
}

void run_step(const Stage& stage, const char* step, Strings words,
              const std::string& configuration) {
  words.insert(words.begin(), find_cmake_tool("cmake"));
  if (!configuration.empty()) add(words, {"--config", configuration});
  const Ending ending = run_attached({words, Environment::inherited(), absolute_path("")});
  if (ending.exited_with(0)) return;
  throw Error(sformat("cannot {} {}: cmake {}", step, shown_path(stage.source), ending.describe()),
              "its own words are above");
}

std::string run_stage(const Stage& stage, const std::string& usual_folder,
                      const std::string& configuration, const Strings& installed) {
  std::string folder = stage.build_folder;
  if (folder.empty() && stage.preset.empty()) {
    folder = usual_folder;
    if (!is_build_tree(folder)) make_own_folder(folder);
  }
  folder = configure(stage, folder, configuration, installed);
  Strings build{"--build", folder};
  if (!Environment::inherited().get("CMAKE_BUILD_PARALLEL_LEVEL"))
    add(build, {"--parallel", std::to_string(usable_cores())});
  if (!stage.targets.empty()) build.emplace_back("--target");
  add(build, stage.targets);
  run_step(stage, "build", build, configuration);
  if (!stage.install.empty()) {
    run_step(stage, "install", {"--install", folder, "--prefix", absolute_path(stage.install)},
             configuration);
  }
  return real_path(folder);
}

}  // namespace

std::string generated_place(const Options& options, const std::string& name) {
  return normal_path(
      absolute_path(join_path(join_path(parent_of(options.config_path), generated_folder), name)));
}

std::string ProjectBuilder::build_declared_stages() {
  std::string folder;
  for (const Stage& declared : options_.config.stages) {
    Stage stage = declared;
    add(stage.definitions, options_.stage.definitions);
    if (&declared == &options_.config.stages.back()) {
      if (!options_.presets.empty()) stage.preset = options_.presets.back();
      if (!options_.stage.targets.empty()) stage.targets = options_.stage.targets;
      if (!options_.stage.build_folder.empty()) stage.build_folder = options_.stage.build_folder;
    }
    folder = build(stage, unused_place(name_of(real_path(stage.source)) + ".build"));
  }
  return folder;
}

std::string ProjectBuilder::build_by_flags(const std::string& source,
                                           const std::string& usual_folder) {
  Stage stage = options_.stage;
  stage.source = source;
  std::string folder;
  for (const auto& preset : options_.presets.empty() ? Strings{""} : options_.presets) {
    stage.preset = preset;
    folder = build(stage, usual_folder);
  }
  return folder;
}

std::string ProjectBuilder::build(const Stage& stage, const std::string& usual_folder) {
  const std::string shown = shown_path(normal_path(absolute_path(stage.source)));
  if (options_.dry_run) {
    throw usage_error(sformat("{} must be built first, and --dry-run writes nothing", shown),
                      "leave out --dry-run");
  }
  diagnostics_.say("building " + shown);
  std::string folder = run_stage(stage, usual_folder, options_.configuration, installed_);
  built_.insert(folder);
  if (!stage.install.empty()) installed_.push_back(absolute_path(stage.install));
  return folder;
}

std::string ProjectBuilder::unused_place(const std::string& name) {
  const bool is_taken = contains(names_, name);
  names_.push_back(name);
  return generated_place(options_, is_taken ? sformat("{}-{}", names_.size(), name) : name);
}

bool ProjectBuilder::is_asked_to_build() const {
  return options_.build || !options_.presets.empty() || !options_.stage.targets.empty() ||
         !options_.stage.definitions.empty();
}

void ProjectBuilder::refuse_unused_flags() const {
  if (!built_.empty() || !is_asked_to_build()) return;
  throw usage_error("there is nothing to build: no --tests path is a source folder or a build tree",
                    "leave out --build, --preset, --target and -D, or build = true in kpack.toml");
}

}  // namespace kpack
