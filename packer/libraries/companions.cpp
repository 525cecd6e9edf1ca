#include "libraries/companions.hpp"

#include <array>

#include "base/files.hpp"
#include "base/path.hpp"
#include "host/installed_library.hpp"

namespace kpack {
namespace {

struct Rule {
  const char* owners;  // Their SONAMEs, up to ".so".
  // A glob for files beside the owner, in which @ is the owner's major version. Or names, of which
  // the first that is found is taken.
  const char* wanted;
  bool is_required = false;
};

constexpr const char* nvrtc = "libnvrtc.so.13 libnvrtc.so.12 libnvrtc.so.11.2";

constexpr std::array rules{
    // libcudnn is only a dispatcher.
    Rule{"libcudnn libcudnn_graph", "libcudnn_*.so.@", true},
    Rule{"libcudnn_adv libcudnn_engines_precompiled",
         "libcublasLt.so.13 libcublasLt.so.12 libcublasLt.so.11"},
    // These compile fused kernels and callbacks as they go.
    Rule{"libcudnn_graph libcudnn_cnn_infer libcublasLt libcufft", nvrtc},
    Rule{"libcufft", "libnvJitLink.so.13 libnvJitLink.so.12"},
    // The headers that every program is compiled with.
    Rule{"libnvrtc", "libnvrtc-builtins.so.@.*", true},
    Rule{"libnvrtc.alt", "libnvrtc-builtins.alt.so.@.*", true},
    // Counters.
    Rule{"libcupti", "libnvperf_*.so"},
    // The builder's kernels, in one file or one for each architecture.
    Rule{"libnvinfer", "libnvinfer_builder_resource*.so.@*"},
    // It reads every code object, and compiles.
    Rule{"libamdhip64 libhiprtc", "libamd_comgr.so.3 libamd_comgr.so.2", true},
    Rule{"libamdhip64 libhiprtc", "libhiprtc-builtins.so.@"},
    // Profiling.
    Rule{"libhsa-runtime64", "libhsa-amd-aqlprofile64.so.1 libhsa-amd-aqlprofile64.so"},
    // Composable Kernel's convolutions, in a file for each architecture.
    Rule{"libMIOpen", "libMIOpenCK*.so"},
};

// Where two toolkits are installed, the one beside the owner is meant. pip gives each library a
// folder of its own.
std::optional<std::string> find_near(const std::string& folder, const std::string& name) {
  Strings paths = paths_matching(folder, name);
  if (paths.empty() && name_of(parent_of(parent_of(folder))) == "nvidia") {
    paths = paths_matching(folder, "../../*/lib/" + name);
  }
  return paths.empty() ? std::nullopt : std::optional(paths.front());
}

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

std::vector<Companion> by_glob(const std::string& pattern, const ElfFile& owner,
                               const Sysroot& sysroot) {
  std::vector<Companion> found;
  for (const auto& match : paths_matching(parent_of(owner.path), pattern)) {
    const std::string name = name_of(match);
    const std::string path = sysroot.resolve(match);
    if (!is_file(path) || contains(name, "_resource_win")) continue;  // For cross-building.
    Companion& companion = found.emplace_back(Companion{name, path});
    if (!name.starts_with("libcudnn_")) continue;
    // cuDNN asks for .9.19.0 and .9.19 before .9, and a file of the host's must not answer.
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
  for (const Rule& rule : rules) {
    if (!contains(words(rule.owners), stem)) continue;
    const std::string wanted = replace_all(rule.wanted, "@", major);
    const auto found = contains(wanted, "*") ? by_glob(wanted, owner, sysroot)
                                             : by_name(words(wanted), owner, find, sysroot);
    companions.insert(companions.end(), found.begin(), found.end());
    if (found.empty() && rule.is_required) companions.push_back({replace_all(wanted, " ", " or ")});
  }
  return companions;
}

}  // namespace kpack
