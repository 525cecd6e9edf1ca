// Reads build.toml, in which a repository tells Hugging Face's kernel-builder how to build its
// PyTorch extension. docs/kernel-repositories.md lists the formats. All are read into one model.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace kpack {

constexpr const char* build_file_name = "build.toml";

// A value of the file, with its "FILE:LINE:COLUMN". Both are empty if the key is missing.
struct PlacedText {
  std::string text;
  std::string place;
};

// The oldest and the newest version that the kernel takes. Only major and minor numbers count.
struct VersionRange {
  PlacedText oldest;
  PlacedText newest;
};

// Sources that share their flags: a [kernel.NAME] table, or the binding in [torch].
struct SourceGroup {
  std::string name;
  std::string backend;  // Empty for the binding, which every backend builds.
  std::vector<PlacedText>
      sources;       // Normal paths, relative to the repository. Headers are here too.
  Strings includes;  // Absolute paths.
  Strings host_flags;
  Strings device_flags;
  std::vector<PlacedText> targets;  // As typed, such as "9.0a" or "gfx942".
  std::vector<PlacedText> dependencies;
  PlacedText oldest_toolkit;  // With an older toolkit, the group is left out.
};

// Another kernel on the Hub, which the `kernels` library loads along with this kernel.
struct HubKernel {
  std::string id;
  std::optional<int> version;
  std::string revision;
};

// What [general] asks for on every backend, or [general.BACKEND] on a single backend.
struct KernelNeeds {
  VersionRange toolkit;
  Strings python_packages;
  std::vector<HubKernel> kernels;
};

struct BuildFile {
  std::string folder;  // The repository's real path.
  std::string path;    // The file, as messages show it.
  int format = 0;
  std::string name;
  std::string package;        // The name that Python imports.
  PlacedText package_folder;  // Where the package's sources are, relative to the repository.
  Strings package_suffixes;
  int version = 0;
  std::string licence;
  std::string hub_id;

  bool is_universal = false;  // There is nothing to compile.
  Strings backends;
  std::string backends_place;
  SourceGroup binding;
  std::vector<SourceGroup> kernels;
  VersionRange torch;
  std::map<std::string, PlacedText> stable_abi;     // By backend.
  std::map<std::string, KernelNeeds> requirements;  // By backend, and under "" for all.
  // Why kpack cannot build this repository, although the file is valid.
  std::optional<Diagnostic> obstacle;
};

// Says whether `folder` has a build.toml of this kind. Other tools use the same file name.
bool is_kernel_repository(const std::string& folder);
// Returns the real path of the repository that holds `path`. The search ends at git's top folder.
std::optional<std::string> kernel_repository_around(const std::string& path);

// Reads the build.toml in `folder`. A mistake throws, with its line and column.
BuildFile read_build_file(const std::string& folder);
// Throws if the package or a source is missing. With a `backend`, other backends do not count.
void check_files(const BuildFile& file, const std::string& backend = {});

}  // namespace kpack
