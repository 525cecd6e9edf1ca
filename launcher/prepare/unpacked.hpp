#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "bundle/bundle.hpp"
#include "cache/workspace.hpp"
#include "host/host.hpp"
#include "host/test_command.hpp"
#include "prepare/launcher_options.hpp"
#include "process/mount_namespace.hpp"

namespace kpack {

// A bundle that is ready to run on this host.
class Unpacked {
 public:
  // Unpacks everything, whatever is selected, except the side files that no GPU of those
  // `architectures` can use. Without architectures, all side files come.
  Unpacked(const Bundle& bundle, const Host& host, const LauncherOptions& options,
           const Strings& architectures = {});

  // The descriptors to put in Command::namespaces.
  [[nodiscard]] std::vector<int> namespaces() const {
    return namespace_ ? namespace_->descriptors() : std::vector<int>{};
  }

  std::unique_ptr<Workspace> workspace;
  TestSite site;
  Relocator paths_back;  // Maps the run's paths back to the build machine's.

 private:
  void relocate(const Manifest& manifest, const std::string& output);

  std::optional<MountNamespace> namespace_;
  Fd run_folder_;  // Keeps the folder's alias under /proc valid.
};

// Unpacks just the probe, and the glibc that it runs on.
std::unique_ptr<Workspace> unpack_probe(const Bundle& bundle, const Host& host, bool no_cache);

}  // namespace kpack
