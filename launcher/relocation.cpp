#include "relocation.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/layout.hpp"

namespace kpack {
namespace {

std::optional<MountNamespace> make_namespace(const Manifest& manifest, const Workspace& workspace,
                                             const std::string& output) {
  if (manifest.redirected.empty() ||
      Environment::inherited().get("KPACK_NO_NAMESPACE").value_or("0") != "0") {
    return std::nullopt;
  }
  MountPlan plan{
      {}, {workspace.cache().path, output}, join_path(workspace.scratch_folder(), "mount")};
  for (const auto& [path, entry] : manifest.relocations) {
    if (is_folder(workspace.path_of(entry)))
      plan.mounts.push_back({workspace.path_of(entry), path});
  }
  make_folder(plan.staging);
  return plan.mounts.empty() ? std::nullopt : MountNamespace::make(plan);
}

// It may be a link into the cache, which must not change.
void rewrite(const std::string& path, const Relocator& relocator) {
  const Fd original = Fd::open(path);
  const std::string text = relocator.apply(original.read_at(0, original.size()));
  remove_tree(path);
  Fd copy = Fd::open(path, O_WRONLY | O_CREAT | O_EXCL);
  copy.write(text);
  copy.set_mode(original.status().st_mode & 0777U);
  copy.close();
}

}  // namespace

Relocation::Relocation(const Manifest& manifest, const Workspace& workspace,
                       const std::string& output) {
  if (manifest.relocations.empty()) return;
  namespace_ = make_namespace(manifest, workspace, output);
  // A script may have the old path unquoted, so the new one must need no quotes.
  std::string run = parent_of(workspace.path_of(layout::root));
  const bool is_plain = shell_quote(run) == run && run.find_first_of(":,%@") == std::string::npos;
  if (!is_plain && !namespace_) {
    run_folder_ = Fd::open(run, O_PATH);
    run = sformat("/proc/{}/fd/{}", read_link("/proc/self").value_or("self"), run_folder_.get());
  }
  for (const auto& [path, entry] : manifest.relocations) {
    const bool is_mounted = namespace_ && is_folder(workspace.path_of(entry));
    if (is_plain || !is_mounted) forward_.add(path, join_path(run, entry));
  }
  back_ = forward_.reversed();
  for (const auto& [path, entry] : manifest.relocations) {
    outside_.add(path, workspace.path_of(entry));
    back_.add(workspace.path_of(entry), path);
  }
  for (const auto& entry : manifest.rewritten) rewrite(workspace.path_of(entry), forward_);
}

std::vector<int> Relocation::namespaces() const {
  return namespace_ ? namespace_->descriptors() : std::vector<int>{};
}

}  // namespace kpack
