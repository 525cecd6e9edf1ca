// Configures and builds CMake projects, as kpack.toml and the flags say. The files and folders that
// kpack makes in kpack-build/ are marked, so that nothing else is ever removed.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "model/diagnostics.hpp"
#include "options/options.hpp"

namespace kpack {

// Makes a folder whose whole contents count as kpack's. Throws if someone else's folder is there.
void make_own_folder(const std::string& path);

bool is_own_folder(const std::string& path);

// Writes a CMake file, whose first line has a digest of the rest. Without `force`, a file that
// someone has written or changed is not replaced.
void write_generated(const std::string& path, const std::string& text, bool force);

struct Cleaning {
  Strings removable;
  Strings edited;   // Generated, and then changed.
  Strings foreign;  // Not kpack's.
};

Cleaning survey_generated(const std::string& folder);

// The folder for `name` in the project's kpack-build/.
std::string generated_place(const Options& options, const std::string& name);

// Runs builds, and remembers them: a later build finds the earlier ones' installed packages, and no
// tree is built twice. What the tools print goes to the user. Each method returns a build folder.
class ProjectBuilder {
 public:
  ProjectBuilder(const Options& options, const Diagnostics& diagnostics)
      : options_(options), diagnostics_(diagnostics) {}

  // Builds the [[stage]] tables. Returns the folder of the last, or "" if there is none.
  std::string build_declared_stages();
  // Builds `source` with each --preset in turn.
  std::string build_by_flags(const std::string& source, const std::string& usual_folder);
  // `usual_folder` is used unless the stage or its preset names another.
  std::string build(const Stage& stage, const std::string& usual_folder);

  // Runs another build system's `steps` in order, each in the current folder, to build the tree
  // `folder`. Throws if a step fails, or under --dry-run.
  void run_steps(const std::string& folder, const std::vector<Strings>& steps);

  // A folder in kpack-build/ that no other build of this pack has.
  std::string unused_place(const std::string& name);
  [[nodiscard]] bool is_asked_to_build() const;
  [[nodiscard]] const std::set<std::string>& built() const { return built_; }
  // Throws if a flag asked for a build, and there was nothing to build.
  void refuse_unused_flags() const;

 private:
  void announce(const std::string& folder) const;

  const Options& options_;
  const Diagnostics& diagnostics_;
  Strings names_;      // Of the folders that have been given out.
  Strings installed_;  // The prefixes of the stages so far.
  std::set<std::string> built_;
};

}  // namespace kpack
