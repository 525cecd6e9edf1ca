#include "sources/identity.hpp"

#include "base/files.hpp"
#include "base/path.hpp"
#include "process/capture.hpp"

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

std::string project_folder(const PackOptions& options) {
  for (const CtestTree& tree : options.trees) {
    if (!tree.source.empty()) return tree.source;
  }
  if (!options.config_path.empty()) return parent_of(absolute_path(options.config_path));
  for (const auto& [programs, sources] : options.built_programs) {
    if (is_folder(sources)) return real_path(sources);
  }
  const std::string path =
      options.tests.empty() ? options.trees.at(0).build : real_path(options.tests.front());
  return is_folder(path) ? path : parent_of(path);
}

}  // namespace

void identify(const PackOptions& options, Manifest& manifest) {
  const auto choose = [&](const std::string& given, const char* variable, const char* otherwise) {
    const bool has_project = !options.trees.empty() && options.trees.front().cmake;
    const std::string declared = has_project ? options.trees.front().cmake->value(variable) : "";
    return !given.empty() ? given : !declared.empty() ? declared : otherwise;
  };
  manifest.name = choose(options.name, "CMAKE_PROJECT_NAME", "gpu-tests");
  manifest.version = options.build_id;
  if (!manifest.version.empty()) return;
  manifest.version = choose(options.version, "CMAKE_PROJECT_VERSION", "0.0.0");
  const std::string revision = revision_of(project_folder(options));
  if (!revision.empty())
    manifest.version += (contains(manifest.version, "+") ? "." : "+") + revision;
}

}  // namespace kpack
