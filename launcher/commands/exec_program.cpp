// Runs --exec and --debugger, which each start one program with the caller's streams.
#include <unistd.h>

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
#include "commands/debugger_command.hpp"
#include "commands/fixtures.hpp"
#include "commands/kept_files.hpp"
#include "commands/named_test.hpp"
#include "host/pruned_gpus.hpp"
#include "prepare/target.hpp"
#include "prepare/unpacked.hpp"
#include "process/spawn.hpp"
#include "report/terminal.hpp"
#include "run/selection.hpp"

namespace kpack {
namespace {

// Returns the first suite of the framework `name`, if that has a command line of its own.
const Suite* suite_for_command(const std::string& name, const Manifest& manifest) {
  const auto found = std::ranges::find(manifest.suites, name, &Suite::framework);
  return found != manifest.suites.end() && outline_of(*found).selects_own_cases() ? &*found
                                                                                  : nullptr;
}

// Maps the name of each packed program, which is usually its path, to its entry in the bundle.
std::map<std::string, std::string> packed_programs(const Bundle& bundle) {
  std::map<std::string, std::string> programs;
  for (const Suite& suite : bundle.manifest().suites) {
    if (!suite.path.empty() && suite.path != layout::interpreter)
      programs.insert({{suite.id, suite.path}, {layout::inner_path(suite.path), suite.path}});
  }
  const Strings& helpers = bundle.manifest().helpers;
  const std::set<std::string_view> is_helper(helpers.begin(), helpers.end());
  for (const Entry& entry : bundle.index().entries) {
    const std::string id = layout::inner_path(entry.path);
    if (layout::is_per_run(entry.path) && is_helper.contains(id)) programs.emplace(id, entry.path);
    if (layout::is_python_program(entry.path)) programs.emplace(name_of(entry.path), entry.path);
  }
  return programs;
}

// The words after --exec, as in "strace -f solver.large --verbose". One of them may name a test or
// a packed program. The words before that one are a program of the host, with its arguments.
struct ExecWords {
  Strings before;  // Starts with the words of --wrapper.
  std::string id;  // At most one of these three is set.
  std::string entry;
  const Suite* of_framework = nullptr;  // As for "pytest".
  Strings after;
};

std::string host_program(const std::string& name, const Manifest& manifest,
                         const std::map<std::string, std::string>& packed) {
  if (auto path = find_program(name, Environment::inherited())) return *path;
  NearestMatch nearest(name);
  for (const auto& [id, entry] : packed) nearest.offer(id);
  for (const Suite& suite : manifest.suites) {
    nearest.offer(suite.id);
    for (const NamedCase& test : suite.setup.cases) nearest.offer(test.id);
  }
  throw usage_error(
      sformat("{} is not a test, a packed program or a program of this host", shell_quote(name)),
      nearest.hint("see --list for the tests, and --info for the packed programs"));
}

ExecWords split_words(const Bundle& bundle, const LauncherOptions& options) {
  const auto packed = packed_programs(bundle);
  const auto entry_of = [&](const std::string& word) {
    return packed.find(word.starts_with("./") ? word.substr(2) : word);
  };
  const auto is_id = [&](const std::string& word) {
    return looks_like_id(word, bundle.manifest());
  };
  const auto is_packed = [&](const auto& word) {
    return is_id(word) || entry_of(word) != packed.end() ||
           suite_for_command(word, bundle.manifest()) != nullptr;
  };
  // Only the first match counts, since the later words are that program's arguments. But in
  // "gdb -ex run --args fft_test", a test that is named "run" is not meant.
  Strings words = options.exec_command;
  auto found = std::ranges::find_if(words, is_packed);
  const auto mark = std::ranges::find(words, "--args");
  if (found != words.begin() && words.end() - mark > 1 && is_packed(mark[1])) found = mark + 1;
  if (found != words.begin()) words[0] = host_program(words[0], bundle.manifest(), packed);

  ExecWords result{options.wrapper};
  result.before.insert(result.before.end(), words.begin(), found);
  if (found == words.end()) return result;
  if (is_id(*found)) {
    result.id = *found;
  } else if (const Suite* suite = suite_for_command(*found, bundle.manifest())) {
    result.of_framework = suite;
  } else {
    result.entry = entry_of(*found)->second;
  }
  result.after.assign(found + 1, words.end());
  return result;
}

// Returns the command for words that name no test.
Command bare_command(const ExecWords& words, const Manifest& manifest, const Unpacked& unpacked) {
  if (words.of_framework != nullptr)
    return framework_command(*words.of_framework, words.after, manifest, unpacked, words.before);
  Command command{.arguments = words.before,
                  .environment = unpacked.site.environment,
                  .folder = unpacked.workspace->path_of(layout::root),
                  .starter = unpacked.site.starter};
  if (!words.entry.empty()) {
    command.arguments.push_back(unpacked.workspace->path_of(words.entry));
    if (!layout::is_python_program(words.entry))
      command.folder = parent_of(command.arguments.back());
  }
  add_arguments(command, words.after);
  command.environment.set("PWD", unpacked.site.to_old.apply(command.folder));
  return command;
}

// Runs the user's program or debugger, and explains any miss, which turns a success into a failure.
Ending run_program(const Command& command, const Bundle& bundle, const Unpacked& unpacked,
                   const LauncherOptions& options) {
  const std::string& name =
      options.exec_command.empty() ? options.debugged_test : options.exec_command.front();
  const Ending ending = run_attached(command);
  unpacked.old_paths.callers_paths().copy_back(bundle.index(), unpacked.ready_at);
  keep_files_of_program(bundle, unpacked, options);  // Before any fixture is cleaned up.
  std::set<std::string> notes;
  for (const Miss& miss : read_misses(unpacked.old_paths.misses_folder())) {
    const auto [problem, remedy] = unpacked.old_paths.explain(miss);
    notes.insert(sformat("{} {}\n  hint: {}", name, problem, remedy));
    unlink(miss.link.c_str());  // Or a clean-up would be blamed for it.
  }
  for (const auto& note : notes) print_note(note);
  if (ending.kind != Ending::Kind::exited) print_note(sformat("{} {}", name, ending.describe()));
  return ending.exited_with(0) && !notes.empty() ? Ending{.number = exit_code::failure} : ending;
}

Ending run_test(const ExecWords& words, const Bundle& bundle, const Unpacked& unpacked,
                const LauncherOptions& options) {
  const Manifest& manifest = bundle.manifest();
  const NamedTest test = find_named_test(words.id, manifest, unpacked, options.limits);
  // The command is made after the set-ups, which may make its folder and the files that it
  // requires.
  return with_fixtures(*test.suite, manifest, unpacked, options.limits, [&] {
    if (options.action == LauncherOptions::Action::debug) {
      const Command bare = command_for(test, manifest, unpacked, std::nullopt);
      return run_program(debugger_command(bare, *test.suite, manifest, unpacked, options), bundle,
                         unpacked, options);
    }
    Command command = command_for(test, manifest, unpacked, words.before);
    add_arguments(command, words.after);
    return run_program(command, bundle, unpacked, options);
  });
}

}  // namespace

int exec_program(const Bundle& bundle, const LauncherOptions& options) {
  const bool debugs = options.action == LauncherOptions::Action::debug;
  if (debugs && options.debugged_test.empty())
    throw usage_error("--debugger needs the id of a test", "see --list for the ids");
  const ExecWords words =
      debugs ? ExecWords{.id = options.debugged_test} : split_words(bundle, options);

  if (options.output_folder) make_folders(*options.output_folder);
  const GpuFacts& facts = bundle.manifest().gpu;
  Target target(bundle, options);
  if (facts.is_pruned) target.find_devices(pruned_platforms(facts));
  refuse_unlisted_gpus(facts, target.gpus());
  Unpacked unpacked(bundle, target.host(), options);
  hide_unchecked_gpus(facts, target.gpus(), unpacked.site.environment);
  const Ending ending =
      words.id.empty()
          ? run_program(bare_command(words, bundle.manifest(), unpacked), bundle, unpacked, options)
          : run_test(words, bundle, unpacked, options);
  return ending.number + (ending.kind == Ending::Kind::exited ? 0 : exit_code::signal_base);
}

}  // namespace kpack
