#pragma once

#include <memory>

#include "base/environment.hpp"
#include "bundle/bundle.hpp"
#include "cache/workspace.hpp"
#include "decoys.hpp"
#include "host/host.hpp"
#include "needed_files.hpp"
#include "options.hpp"
#include "relocation.hpp"

namespace kpack {

// A bundle that is ready to run on this host, and the variables that its programs get.
struct Unpacked {
  Unpacked(const Bundle& bundle, const Host& host, const LauncherOptions& options,
           const NeededFiles& needed = {});

  std::unique_ptr<Workspace> workspace;
  std::string host_python;
  Environment environment;
  std::optional<Relocation> relocation;  // It is always there.
  Decoys decoys;
};

// With all its files, where those left packed cannot be watched.
std::unique_ptr<Unpacked> unpack_needed(const Bundle& bundle, const Host& host,
                                        const LauncherOptions& options, const NeededFiles& needed);

// Just the probe, and the glibc that it runs on.
std::unique_ptr<Workspace> unpack_probe(const Bundle& bundle, const Host& host, bool no_cache);

}  // namespace kpack
