#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "bundle/layout.hpp"
#include "commands/commands.hpp"
#include "prepare/target.hpp"
#include "prepare/unpacked.hpp"
#include "process/spawn.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

// Maps each name that --exec accepts for a packed program to its path in the bundle.
std::map<std::string, std::string> packed_programs(const Bundle& bundle) {
  std::map<std::string, std::string> programs;
  if (bundle.manifest().python.is_embedded())
    programs = {{"python", layout::interpreter}, {"python3", layout::interpreter}};
  for (const Suite& suite : bundle.manifest().suites) {
    if (!suite.path.empty() && suite.path != layout::interpreter)
      programs.insert({{suite.id, suite.path}, {layout::inner_path(suite.path), suite.path}});
  }
  const Strings& helpers = bundle.manifest().helpers;
  const std::set<std::string_view> is_helper(helpers.begin(), helpers.end());
  for (const Entry& entry : bundle.index().entries) {
    const std::string id = layout::inner_path(entry.path);
    if (layout::is_per_run(entry.path) && is_helper.contains(id)) programs.emplace(id, entry.path);
  }
  return programs;
}

std::string host_program(const std::string& name,
                         const std::map<std::string, std::string>& packed) {
  if (auto path = find_program(name, Environment::inherited())) return *path;
  NearestMatch nearest(name);
  for (const auto& [id, entry] : packed) nearest.offer(id);
  throw usage_error(
      sformat("{} is neither a packed program nor one of this host", shell_quote(name)),
      nearest.hint("see --info for those that are packed"));
}

}  // namespace

int exec_program(const Bundle& bundle, const LauncherOptions& options) {
  const auto packed = packed_programs(bundle);
  const auto entry_of = [&](const std::string& word) {
    return packed.find(word.starts_with("./") ? word.substr(2) : word);
  };
  // The packed program may follow a program of the host, as in "gdb --args fft_test". Only the
  // first match is replaced, since the later words are that program's arguments.
  Strings words = options.exec_command;
  const auto program = std::find_if(
      words.begin(), words.end(), [&](const auto& word) { return entry_of(word) != packed.end(); });
  if (program != words.begin()) words.front() = host_program(words.front(), packed);

  if (options.output_folder) make_folders(*options.output_folder);
  const Unpacked unpacked(bundle, Target(bundle, options).host(), options);
  Command command{.arguments = options.wrapper,
                  .environment = unpacked.site.environment,
                  .folder = unpacked.workspace->path_of(layout::root),
                  .starter = unpacked.site.starter};
  if (program != words.end()) {
    *program = unpacked.workspace->path_of(entry_of(*program)->second);
    if (!program->ends_with(layout::interpreter)) command.folder = parent_of(*program);
  }
  command.arguments.insert(command.arguments.end(), words.begin(), words.end());
  command.environment.set("PWD", unpacked.site.to_old.apply(command.folder));

  const Ending ending = run_attached(command);
  const std::vector<Miss> misses = read_misses(unpacked.old_paths.misses_folder());
  std::set<std::string> notes;
  for (const Miss& miss : misses) {
    const auto [problem, remedy] = unpacked.old_paths.explain(miss);
    notes.insert(sformat("{} {}\n  hint: {}", options.exec_command.front(), problem, remedy));
  }
  for (const auto& note : notes) print_note(note);
  if (ending.exited_with(0) && !misses.empty()) return exit_code::failure;
  if (ending.kind == Ending::Kind::exited) return ending.number;
  print_note(sformat("{} {}", options.exec_command.front(), ending.describe()));
  return exit_code::signal_base + ending.number;
}

}  // namespace kpack
