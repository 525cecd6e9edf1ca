#include "libraries/companions.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/path.hpp"
#include "host/installed_library.hpp"
#include "model/vendor_packing.hpp"

namespace kpack {
namespace {

// Where two toolkits are installed, the copy beside the owner is the right one.
std::optional<std::string> find_near(const std::string& folder, const std::string& name) {
  Strings folders = sibling_wheel_folders(folder);
  folders.insert(folders.begin(), folder);
  for (const auto& each : folders) {
    if (const Strings paths = paths_matching(each, name); !paths.empty()) return paths.front();
  }
  return std::nullopt;
}

// Returns at most one of `names`. If several are installed, a name that `owner` contains wins.
std::vector<Companion> by_name(const Strings& names, const ElfFile& owner, const FindLibrary& find,
                               const Sysroot& sysroot) {
  std::vector<Companion> near;
  std::vector<Companion> far;
  for (const auto& name : names) {
    if (const auto path = find_near(parent_of(owner.path), name)) {
      near.push_back({name, sysroot.resolve(*path)});
    } else if (const auto other = find(name)) {
      far.push_back({name, *other});
    }
  }
  near.insert(near.end(), far.begin(), far.end());
  if (near.size() < 2) return near;
  for (const Companion& companion : near) {
    if (owner.first_text_held({companion.name})) return {companion};
  }
  return {near.front()};
}

std::vector<Companion> by_glob(const CompanionRule& rule, const std::string& pattern,
                               const ElfFile& owner, const Sysroot& sysroot) {
  std::vector<Companion> found;
  for (const auto& match : paths_matching(parent_of(owner.path), pattern)) {
    const std::string name = name_of(match);
    const std::string path = sysroot.resolve(match);
    if (!is_file(path) || matches_glob(rule.except, name)) continue;
    Companion& companion = found.emplace_back(Companion{name, path});
    if (!rule.tries_full_version) continue;
    const Strings version = split(examine_installed(owner.path).version, ".");
    for (std::size_t part = 1; part < std::min<std::size_t>(version.size(), 3); ++part) {
      companion.aliases.push_back((part == 1 ? name : companion.aliases.back()) + "." +
                                  version[part]);
    }
  }
  return found;
}

}  // namespace

std::vector<Companion> find_companions(const ElfFile& owner, const FindLibrary& find,
                                       const Sysroot& sysroot) {
  const std::string stem = library_stem(owner.soname);
  const std::string suffix = owner.soname.substr(std::min(stem.size() + 4, owner.soname.size()));
  const std::string major = suffix.substr(0, suffix.find('.'));
  std::vector<Companion> companions;
  for (const VendorPacking& vendor : vendor_packings()) {
    for (const CompanionRule& rule : vendor.companions) {
      if (!contains(words(rule.owners), stem)) continue;
      const std::string wanted = replace_all(rule.wanted, "@", major);
      const auto found = contains(wanted, "*") ? by_glob(rule, wanted, owner, sysroot)
                                               : by_name(words(wanted), owner, find, sysroot);
      companions.insert(companions.end(), found.begin(), found.end());
      if (found.empty() && rule.is_required)
        companions.push_back({replace_all(wanted, " ", " or ")});
    }
  }
  return companions;
}

}  // namespace kpack
