#include "model/git.hpp"

#include "base/files.hpp"
#include "base/path.hpp"
#include "process/spawn.hpp"

namespace kpack {
namespace {

constexpr double seconds_for_git = 120;
constexpr std::size_t longest_answer = std::size_t{1} << 30U;

Strings paths_in(const std::string& answer) {
  Strings paths = split(answer, std::string(1, '\0'));
  paths.pop_back();
  return paths;
}

}  // namespace

std::optional<std::string> ask_git(const std::string& folder, Strings arguments) {
  const auto git = find_program("git", Environment::inherited());
  if (!git || top_of_repository(folder).empty()) return std::nullopt;
  // In a container, the checkout often belongs to another user, and git would refuse to read it.
  arguments.insert(arguments.begin(), {*git, "--no-optional-locks", "-c", "safe.directory=*", "-c",
                                       "core.fsmonitor="});
  Environment environment = Environment::inherited();
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"})
    environment.unset(name);  // As in a hook.
  const Fd nothing = Fd::open("/dev/null", O_WRONLY);
  const auto [ending, output] = run_captured({.arguments = arguments,
                                              .environment = environment,
                                              .folder = folder,
                                              .errors = nothing.get()},
                                             seconds_for_git, longest_answer);
  return ending.exited_with(0) ? std::optional(output) : std::nullopt;
}

std::optional<std::set<std::string>> ignored_by_git(const std::string& folder) {
  std::set<std::string> ignored;
  // A folder may be ignored as a whole, as a download is. It is then no part of the repository.
  if (top_of_repository(folder).empty() || ask_git(folder, {"check-ignore", "-q", "."}))
    return ignored;
  const auto answer = ask_git(
      folder, {"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"});
  if (!answer) return std::nullopt;
  for (const auto& path : paths_in(*answer)) ignored.insert(normal_path(join_path(folder, path)));
  return ignored;
}

std::set<std::string> names_tracked_by_git(const std::string& folder) {
  std::set<std::string> names;
  for (const auto& path : paths_in(ask_git(folder, {"ls-files", "-z"}).value_or("")))
    names.insert(path.substr(0, path.find('/')));
  return names;
}

std::string top_of_repository(const std::string& folder) {
  std::string top = folder;
  while (top.size() > 1 && !status_of(join_path(top, ".git"))) top = parent_of(top);
  return top.size() > 1 ? top : "";
}

}  // namespace kpack
