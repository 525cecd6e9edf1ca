// Applies the bundle's PathMap to one run: see docs/projects.md.
#pragma once

#include <optional>
#include <vector>

#include "base/relocator.hpp"
#include "bundle/manifest.hpp"
#include "cache/workspace.hpp"
#include "process/mount_namespace.hpp"

namespace kpack {

class Relocation {
 public:
  // Rewrites the scripts in the run's tree. No mount may hide the folder `output`.
  Relocation(const Manifest& manifest, const Workspace& workspace, const std::string& output);

  // Maps build paths to the paths that the tests see.
  [[nodiscard]] const Relocator& forward() const { return forward_; }
  // Maps build paths to unpacked paths for the launcher, which runs outside the tests' namespace.
  [[nodiscard]] const Relocator& outside() const { return outside_; }
  // Maps the run's paths back to build paths.
  [[nodiscard]] const Relocator& back() const { return back_; }
  // For Command::namespaces.
  [[nodiscard]] std::vector<int> namespaces() const;

 private:
  std::optional<MountNamespace> namespace_;
  Fd run_folder_;
  Relocator forward_;
  Relocator outside_;
  Relocator back_;
};

}  // namespace kpack
