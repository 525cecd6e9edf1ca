#include "gpu/side_files.hpp"

#include <algorithm>
#include <array>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "gpu/inventory.hpp"
#include "gpu/side_file_names.hpp"

namespace kpack {
namespace {

struct Rule {
  const char* owner;
  const char* folders;   // Globs, from the owner's folder.
  const char* variable;  // It names another place. Without one, the folder is optional.
};

constexpr std::array rules{
    // Tensile's kernels. Debian puts a version in the path.
    Rule{"librocblas.so*", "rocblas/library rocblas/*/library", "ROCBLAS_TENSILE_LIBPATH"},
    Rule{"libhipblaslt.so*", "hipblaslt/library hipblaslt/*/library", "HIPBLASLT_TENSILE_LIBPATH"},
    Rule{"libhipsparselt.so*", "hipsparselt/library", "HIPSPARSELT_TENSILE_LIBPATH"},
    // Tuning databases and compiled kernels, without which it is only slower.
    Rule{"libMIOpen.so*", "../share/miopen/db ../../share/miopen/db", nullptr},
    Rule{"librocfft.so*", "rocfft rocfft_kernel_cache.db", nullptr},
};

class Gatherer {
 public:
  Gatherer(const std::string& entry, const Strings& architectures, const Sysroot& sysroot,
           FileSet& contents)
      : entry_(entry),
        folder_(parent_of(contents.find(entry)->source.path)),
        architectures_(architectures),
        sysroot_(sysroot),
        contents_(contents) {}

  // Gives the paths that matched, and throws for one that would lie outside the run's tree.
  Strings add(const std::string& pattern) {
    Strings paths = sysroot_.matching(folder_, pattern);
    for (const auto& path : paths) {
      const std::string place =
          normal_path(join_path(parent_of(entry_), relative_path(path, folder_)));
      if (!is_within(place, entry_.substr(0, entry_.find('/')))) {
        throw Error(
            sformat("{} lies outside the tests' folder; name a folder above both in --tests",
                    shown_path(path)));
      }
      add_tree(path, place, name_of(path), 0);
    }
    return paths;
  }

  bool left_some_out = false;
  bool kept_any = false;  // Of those for one architecture.

 private:
  void add_tree(const std::string& named, const std::string& place, const std::string& inner,
                int depth) {
    constexpr int deepest = 8;  // It ends a loop of links.
    const std::string path = sysroot_.resolve(named);
    const bool is_wanted = is_side_file_wanted(inner, architectures_);
    kept_any |= is_wanted && contains(inner, "gfx");
    if (!is_wanted) {
      left_some_out = true;
    } else if (is_file(path) && contents_.find(place) == nullptr) {
      contents_.add_file(place, real_path(path), EntryKind::data, {Reason::companion, entry_});
    } else if (is_folder(path) && depth < deepest) {
      for (const auto& name : list_folder(path)) {
        add_tree(join_path(path, name), join_path(place, name), join_path(inner, name), depth + 1);
      }
    }
  }

  const std::string& entry_;
  std::string folder_;
  const Strings& architectures_;
  const Sysroot& sysroot_;
  FileSet& contents_;
};

Strings add_archives(Gatherer& gatherer, const std::string& source) {
  const Strings patterns = rocm_archive_patterns(source);
  Strings targets;
  bool found = false;
  for (const auto& pattern : patterns) {
    // An older layout names a manifest, which lists the archives beside it.
    const bool is_manifest = pattern.ends_with(".kpm");
    for (const auto& path : gatherer.add(is_manifest ? parent_of(pattern) : pattern)) {
      found = true;
      for (auto& name : amd_names_in(name_of(path))) targets.push_back(std::move(name));
    }
  }
  if (!found && !patterns.empty()) {
    throw Error(sformat("its device code is in {}, which was not found", join(patterns, " or ")));
  }
  return targets;
}

}  // namespace

SideFiles add_side_files(const std::string& entry, const std::string& soname,
                         const Strings& architectures, const Sysroot& sysroot, FileSet& contents,
                         Notes& notes) {
  const std::string source = contents.find(entry)->source.path;
  Gatherer gatherer(entry, architectures, sysroot, contents);
  SideFiles files;
  try {
    files.targets = add_archives(gatherer, source);
    for (const Rule& rule : rules) {
      if (!matches_glob(rule.owner, soname)) continue;
      bool found = false;
      for (const auto& pattern : words(rule.folders)) found |= !gatherer.add(pattern).empty();
      if (found || rule.variable == nullptr) continue;
      throw Error(
          sformat("there is no {} beside it; pack its kernels with --data, and name them "
                  "with --env '{}=${{KPACK_ROOT}}/DEST'",
                  words(rule.folders).front(), rule.variable));
    }
    if (gatherer.left_some_out && !gatherer.kept_any)
      throw Error("it has none for the architectures of --arch");
  } catch (const Error& error) {
    notes.warnings.push_back(
        sformat("{} may lack its kernels: {}", shown_path(source), error.what()));
  }
  files.left_some_out = gatherer.left_some_out;
  return files;
}

}  // namespace kpack
