#include "sources/interpreter_labels.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/path.hpp"
#include "base/user_input.hpp"
#include "host/requirements.hpp"

namespace kpack {
namespace {

bool is_interpreter(const std::string& word) {
  return has_shell_name(word) || has_python_name(word) ||
         matches_any({"zsh", "csh", "tcsh", "fish", "perl", "perl5*", "ruby", "node", "lua",
                      "lua5*", "tclsh*", "Rscript", "julia"},
                     name_of(word));
}

std::string label_for(const std::string& interpreter) {
  return has_python_name(interpreter) ? "python3" : name_of(interpreter);
}

// Adds the interpreter of the command `words`, if it has one. `folder` is where the command starts.
void add_interpreter(const Strings& words, const std::string& folder, const Sources& sources,
                     Strings& labels) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (is_interpreter(*word) && !contains(*word, "=")) {
      labels.push_back(label_for(*word));
      // What follows is the interpreter's script, unless it is a command that starts more.
      if (word + 1 == words.end() || word[1] != "-c") return;
      continue;
    }
    const std::string path = word->starts_with('/') ? *word : join_path(folder, *word);
    if (!is_file(path) || access(path.c_str(), R_OK | X_OK) != 0) continue;
    const FileInfo info = examine_file(real_path(path), false, *sources.elf_files);
    if (!info.interpreter.empty())
      return labels.push_back(label_for(interpreter_name(info.interpreter)));
    // A program of the project's own is the test, and any other program may be a launcher.
    const auto holds_it = [&](const Root& root) {
      return is_within(path, root.location) || is_within(real_path(path), root.location);
    };
    if (std::ranges::any_of(sources.roots, holds_it)) return;
  }
}

}  // namespace

Strings interpreters_of(const TestSpec& test, const Sources& sources) {
  const SuiteSetup& setup = test.suite.setup;
  const std::string folder =
      setup.folder.empty() ? parent_of(test.program) : sources.with_top(setup.folder);
  Strings command{test.program};
  for (const auto& word : setup.arguments) command.push_back(sources.with_top(word));
  Strings labels;
  add_interpreter(setup.wrapper, folder, sources, labels);
  add_interpreter(command, folder, sources, labels);
  return labels;
}

}  // namespace kpack
