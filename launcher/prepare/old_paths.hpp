// Makes the build machine's paths work in one run. It writes the table from which the redirector
// works (loader/translate.cpp).
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/relocator.hpp"
#include "bundle/manifest.hpp"
#include "cache/workspace.hpp"
#include "host/host.hpp"
#include "prepare/callers_paths.hpp"
#include "prepare/launcher_options.hpp"
#include "run/misses.hpp"

namespace kpack {

class OldPaths {
 public:
  OldPaths(const Manifest& manifest, const Workspace& workspace, const Host& host,
           const LauncherOptions& options, std::vector<Omission> omissions);

  // Returns what the workspace must have in the run's tree, for the `omissions` with placeholders.
  static std::vector<Entry> extras_for(const Manifest& manifest,
                                       const std::vector<Omission>& omissions);

  // A path to the run's folder that is short enough for a Unix socket, and needs no quotes.
  [[nodiscard]] const std::string& plain_path() const { return plain_path_; }
  [[nodiscard]] Relocator to_old() const;
  [[nodiscard]] Relocator to_new() const;
  [[nodiscard]] const CallersPaths& callers_paths() const { return callers_paths_; }

  [[nodiscard]] std::string misses_folder() const;
  [[nodiscard]] std::string gpu_marks_folder() const;
  [[nodiscard]] Diagnostic explain(const Miss& miss) const;

 private:
  // Whether a placeholder gives way to a path of the host.
  enum class Placeholders { yield, stand };

  [[nodiscard]] std::string new_path_of(const std::string& old_path) const;
  void map_programs_across_usr(const Manifest& manifest);
  void put_on_path(const std::string& program);
  void leave_to_the_host(const Strings& paths, Placeholders placeholders);
  void add_folders_above();
  void write_table(const Manifest& manifest, const Host& host,
                   const LauncherOptions& options) const;

  const Workspace& workspace_;
  const PathMap& paths_;
  const std::vector<Omission> omissions_;  // Those that get a placeholder on this host.
  Fd folder_;                              // Keeps `alias_` valid.
  std::string alias_;
  std::string plain_path_;
  // New paths by old paths. In this order, a path comes before any that it lies within.
  std::map<std::string, std::string, std::greater<>> mappings_;
  CallersPaths callers_paths_;
};

}  // namespace kpack
