#include "gpu/side_files.hpp"

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "gpu/architecture.hpp"
#include "gpu/inventory.hpp"
#include "gpu/vendor.hpp"

namespace kpack {
namespace {

class SideFileCollector {
 public:
  SideFileCollector(const std::string& entry, const ArchitectureRules& names,
                    const Strings& architectures, const Sysroot& sysroot, FileSet& files)
      : entry_(entry),
        folder_(parent_of(files.find(entry)->source.path)),
        names_(names),
        architectures_(architectures),
        sysroot_(sysroot),
        files_(files) {}

  // Adds the archives that the binary's own device code was moved to, and returns their targets.
  Strings add_archives(const std::vector<CodeArchive>& archives) {
    Strings targets;
    Strings named;
    bool found = false;
    for (const CodeArchive& archive : archives) {
      named.push_back(archive.named);
      for (const auto& path : add(archive.to_pack)) {
        found = true;
        for (auto& name : names_.named_in(name_of(path))) targets.push_back(std::move(name));
      }
    }
    if (!found && !named.empty())
      throw Error(sformat("its device code is in {}, which was not found", join(named, " or ")));
    return targets;
  }

  void add_folders(const SideFileRule& rule) {
    bool found = false;
    for (const auto& pattern : words(rule.folders)) found |= !add(pattern).empty();
    if (found || rule.variable == nullptr) return;
    throw Error(
        sformat("there is no {} beside it; pack its kernels with --data, and name them "
                "with --env '{}=${{KPACK_ROOT}}/DEST'",
                words(rule.folders).front(), rule.variable));
  }

  bool left_some_out = false;
  bool kept_any = false;  // Some file that is named for an architecture was kept.

 private:
  // Returns the paths that matched. Throws for a path that would lie outside the run's tree.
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

  void add_tree(const std::string& named, const std::string& place, const std::string& inner,
                int depth) {
    constexpr int deepest = 8;  // The limit ends a loop of links.
    const std::string path = sysroot_.resolve(named);
    const bool is_wanted = is_side_file_wanted(inner, architectures_);
    kept_any |= is_wanted && contains(inner, names_.prefixes.front());
    if (!is_wanted) {
      left_some_out = true;
    } else if (is_file(path) && files_.find(place) == nullptr) {
      files_.add_file(BundlePath(place), real_path(path), EntryKind::data,
                      {Reason::companion, entry_});
    } else if (is_folder(path) && depth < deepest) {
      for (const auto& name : list_folder(path)) {
        add_tree(join_path(path, name), join_path(place, name), join_path(inner, name), depth + 1);
      }
    }
  }

  const std::string& entry_;
  std::string folder_;
  const ArchitectureRules& names_;
  const Strings& architectures_;
  const Sysroot& sysroot_;
  FileSet& files_;
};

}  // namespace

SideFiles add_side_files(const std::string& entry, const std::string& soname,
                         const Strings& architectures, const Sysroot& sysroot, FileSet& files,
                         const Logger& warn) {
  const std::string source = files.find(entry)->source.path;
  SideFiles side;
  for (const VendorPacking& vendor : vendor_packings()) {
    SideFileCollector collector(entry, find_vendor(vendor.platform)->architectures, architectures,
                                sysroot, files);
    try {
      for (auto& target : collector.add_archives(code_archives_of(source, vendor)))
        side.targets.push_back(std::move(target));
      for (const SideFileRule& rule : vendor.side_files) {
        if (matches_glob(rule.owner, soname)) collector.add_folders(rule);
      }
      if (collector.left_some_out && !collector.kept_any)
        throw Error("it has none for the architectures of --arch");
    } catch (const Error& error) {
      warn(sformat("{} may lack its kernels: {}", shown_path(source), error.what()));
    }
    side.left_some_out |= collector.left_some_out;
  }
  return side;
}

}  // namespace kpack
