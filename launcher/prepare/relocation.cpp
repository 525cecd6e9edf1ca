#include "prepare/relocation.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/layout.hpp"

namespace kpack {
namespace {

std::optional<MountNamespace> make_namespace(const Manifest& manifest, const Workspace& workspace,
                                             const std::string& output) {
  if (manifest.paths.redirected.empty() ||
      Environment::inherited().get("KPACK_NO_NAMESPACE").value_or("0") != "0") {
    return std::nullopt;
  }
  MountPlan plan{
      {}, {workspace.cache().path, output}, join_path(workspace.scratch_folder(), "mount")};
  for (const auto& [path, entry] : manifest.paths.entries) {
    if (is_folder(workspace.path_of(entry)))
      plan.mounts.push_back({workspace.path_of(entry), path});
  }
  make_folder(plan.staging);
  return plan.mounts.empty() ? std::nullopt : MountNamespace::make(plan);
}

// Replaces the file, since it may be a hard link into the cache, which must not change.
template <typename Change>
void rewrite(const std::string& path, const Change& change) {
  const Fd original = Fd::open(path);
  const std::string text = change(original.read_at(0, original.size()));
  remove_tree(path);
  Fd copy = Fd::open(path, O_WRONLY | O_CREAT | O_EXCL);
  copy.write(text);
  copy.set_mode(original.status().st_mode & 0777U);
  copy.close();
}

// Returns `script` with `python` on its #! line. Options after the interpreter's name are kept.
std::string with_interpreter(const std::string& script, const std::string& python) {
  const std::size_t line_end = std::min(script.find('\n'), script.size());
  const std::size_t name = script.rfind("python", line_end);
  return "#!" + python + script.substr(std::min(script.find_first_of(" \t", name), line_end));
}

}  // namespace

Relocation::Relocation(const Manifest& manifest, const Workspace& workspace,
                       const std::string& output) {
  if (manifest.paths.entries.empty() && manifest.python.scripts.empty()) return;
  namespace_ = make_namespace(manifest, workspace, output);
  // A script may have the build path unquoted, so the new path must need no quotes. Where the run's
  // folder would, an alias under /proc stands in for it.
  const std::string real_folder = parent_of(workspace.path_of(layout::root));
  const bool needs_no_quotes = shell_quote(real_folder) == real_folder &&
                               real_folder.find_first_of(":,%@") == std::string::npos;
  run_folder_ = Fd::open(real_folder, O_PATH);
  const std::string alias =
      sformat("/proc/{}/fd/{}", read_link("/proc/self").value_or("self"), run_folder_.get());
  const std::string& run = needs_no_quotes || namespace_ ? real_folder : alias;
  for (const auto& [path, entry] : manifest.paths.entries) {
    const bool is_mounted = namespace_ && is_folder(workspace.path_of(entry));
    if (needs_no_quotes || !is_mounted) forward_.add(path, join_path(run, entry));
  }
  back_ = forward_.reversed();
  for (const auto& [path, entry] : manifest.paths.entries) {
    outside_.add(path, workspace.path_of(entry));
    back_.add(workspace.path_of(entry), path);
  }
  for (const auto& entry : manifest.paths.rewritten)
    rewrite(workspace.path_of(entry), [&](const auto& text) { return forward_.apply(text); });
  constexpr std::size_t longest_folder = 90;  // Before Linux 5.1, a #! line may have 127 bytes.
  const std::string python =
      join_path(needs_no_quotes && real_folder.size() <= longest_folder ? real_folder : alias,
                layout::interpreter);
  for (const auto& entry : manifest.python.scripts) {
    rewrite(workspace.path_of(entry),
            [&](const auto& text) { return with_interpreter(text, python); });
  }
}

std::vector<int> Relocation::namespaces() const {
  return namespace_ ? namespace_->descriptors() : std::vector<int>{};
}

}  // namespace kpack
