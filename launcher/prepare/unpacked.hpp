#pragma once

#include <memory>

#include "bundle/bundle.hpp"
#include "cache/kept_folder.hpp"
#include "cache/workspace.hpp"
#include "cache/written_files.hpp"
#include "host/host.hpp"
#include "host/test_command.hpp"
#include "prepare/head_start.hpp"
#include "prepare/launcher_options.hpp"
#include "prepare/old_paths.hpp"

namespace kpack {

// A bundle that is ready to run on this host.
class Unpacked {
 public:
  // Unpacks everything, whatever is selected, except the side files that no GPU of those
  // `architectures` can use. Without architectures, all side files come.
  Unpacked(const Bundle& bundle, const Host& host, const LauncherOptions& options,
           const Strings& architectures = {});
  Unpacked(const Unpacked&) = delete;
  Unpacked& operator=(const Unpacked&) = delete;
  // Leaves the tree to a later run, unless a process of this run might still write to it.
  ~Unpacked();

  KeepLimits keep_limits;
  std::unique_ptr<Workspace> workspace;
  OldPaths old_paths;
  TestSite site;
  FileClock clock;
  std::int64_t ready_at = 0;  // By `clock`. What changes later in the tree is the tests' work.

 private:
  Unpacked(const Bundle& bundle, const Host& host, const LauncherOptions& options,
           const Strings& architectures, std::vector<Omission> omissions);
};

// Unpacks just the probe, and the glibc that it runs on.
std::unique_ptr<Workspace> unpack_probe(const Bundle& bundle, const Host& host, bool no_cache);
// Begins to unpack the libraries into the cache of the probe's workspace. Returns null if there is
// little to gain.
std::unique_ptr<HeadStart> start_unpacking_libraries(const Bundle& bundle, const Host& host,
                                                     const Workspace& of_probe);

}  // namespace kpack
