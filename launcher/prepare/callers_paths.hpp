// Makes a relative path in a flag for the tests mean the caller's folder.
//
// Take `./gpu-tests --benchmark-json=out.json`. pytest starts in the run's tree, and nobody can say
// which of its options are paths. So the flag stays as it is, and the redirector leads out.json in
// pytest's folder to out.json in the caller's.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/relocator.hpp"
#include "bundle/index.hpp"
#include "bundle/manifest.hpp"
#include "cache/workspace.hpp"
#include "prepare/launcher_options.hpp"

namespace kpack {

class CallersPaths {
 public:
  CallersPaths() = default;
  // The placeholders must have been made. `to_old` and `to_new` are those of OldPaths.
  CallersPaths(const Manifest& manifest, const Workspace& workspace, const LauncherOptions& options,
               const Relocator& to_old, const Relocator& to_new);

  // The caller's path for each path as the tests see it.
  [[nodiscard]] const std::map<std::string, std::string>& mappings() const { return mappings_; }
  // A path that the bundle has may be an input, and so may stay the bundle's. This gives the
  // caller what has been written there from the time `since` on.
  void copy_back(const Index& index, std::int64_t since) const;

 private:
  void add(const std::string& folder, const std::string& path, std::string_view code_suffix,
           const Relocator& to_new);

  std::string run_folder_;
  std::map<std::string, std::string> mappings_;
  std::map<std::string, std::string> packed_;  // The caller's path for each path in the run's tree.
};

}  // namespace kpack
