#include "gpu/architecture.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <tuple>

#include "gpu/amd.hpp"

namespace kpack {
namespace {

struct Capability {
  int major = 0;
  int minor = 0;
  char variant = '\0';
};

std::optional<Capability> capability_of(std::string_view name) {
  if (platform_of(name) != platform::nvidia) return std::nullopt;
  name.remove_prefix(name.find('_') + 1);
  int number = 0;
  const auto [rest, error] = std::from_chars(name.begin(), name.end(), number);
  if (error != std::errc()) return std::nullopt;
  return Capability{number / 10, number % 10, rest != name.end() ? *rest : '\0'};
}

bool runs_on_nvidia(std::string_view target, const Capability& code, const Capability& gpu) {
  const bool same_major = code.major == gpu.major;
  if (code.variant == 'a') return same_major && code.minor == gpu.minor;
  if (code.variant == 'f') {
    // 10.1 is CUDA 12's name for 11.0, and so a family of its own.
    const auto is_thor = [](const Capability& each) { return each.major == 10 && each.minor == 1; };
    return same_major && code.minor <= gpu.minor && is_thor(code) == is_thor(gpu);
  }
  if (target.starts_with("sm_")) return same_major && code.minor <= gpu.minor;
  return std::tie(code.major, code.minor) <= std::tie(gpu.major, gpu.minor);
}

bool runs_on_amd(std::string_view target, std::string_view architecture) {
  if (target == "amdgcnspirv") return true;  // HIP compiles it for whatever it finds.
  const Strings code = split(target, ":");
  const Strings gpu = split(architecture, ":");
  if (code[0] != gpu[0] && code[0] != generic_target_for(gpu[0])) return false;
  return std::none_of(code.begin() + 1, code.end(), [&](const std::string& wanted) {
    return std::any_of(gpu.begin() + 1, gpu.end(), [&](const std::string& mode) {
      return mode != wanted && mode.starts_with(wanted.substr(0, wanted.size() - 1));
    });
  });
}

}  // namespace

std::string platform_of(std::string_view name) {
  if (name.starts_with("sm_") || name.starts_with("compute_") || name.starts_with("lto_")) {
    return platform::nvidia;
  }
  return name.starts_with("gfx") || name.starts_with("amdgcn") ? platform::amd : platform::opencl;
}

bool is_ptx(std::string_view target) {
  return target.starts_with("compute_");
}

bool is_specific(std::string_view target) {
  return capability_of(target).value_or(Capability{}).variant == 'a';
}

std::string plain_name(std::string_view name) {
  if (platform_of(name) != platform::nvidia) return std::string(name.substr(0, name.find(':')));
  return std::string("sm").append(name.substr(name.find('_')));
}

bool runs_on(std::string_view target, std::string_view architecture) {
  if (platform_of(target) != platform_of(architecture)) return false;
  if (platform_of(target) == platform::amd) return runs_on_amd(target, architecture);
  const auto code = capability_of(target);
  const auto gpu = capability_of(architecture);
  return code && gpu && runs_on_nvidia(target, *code, *gpu);
}

const Strings& known_architectures() {
  static const Strings names = [] {
    Strings all = words(
        "sm_35 sm_37 sm_50 sm_52 sm_53 sm_60 sm_61 sm_62 sm_70 sm_72 sm_75 sm_80 sm_86 sm_87 sm_88 "
        "sm_89 sm_90 sm_100 sm_101 sm_103 sm_110 sm_120 sm_121");
    for (const AmdProcessor& processor : amd_processors()) {
      if (!contains(processor.name, "generic")) all.emplace_back(processor.name);
    }
    return all;
  }();
  return names;
}

std::string parse_architecture(std::string_view typed) {
  Strings parts = split(lower_case(trim(typed)), ":");
  std::string& name = parts[0];
  if (!name.starts_with("gfx")) {
    if (parts.size() > 1) return {};
    if (name.starts_with("sm")) name.erase(0, name.starts_with("sm_") ? 3 : 2);
    if (name.ends_with('a') || name.ends_with('f')) name.pop_back();
    name = replace_all(name, ".", "").insert(0, "sm_");
  }
  const auto is_mode = [](const auto& part) {
    return matches_any({"xnack[+-]", "sramecc[+-]"}, part);
  };
  const bool known =
      contains(known_architectures(), name) && std::all_of(parts.begin() + 1, parts.end(), is_mode);
  return known ? join(parts, ":") : "";
}

bool comes_before(const std::string& left, const std::string& right) {
  const auto key = [](const std::string& name) {
    const std::string kind = platform_of(name);
    const Capability capability = capability_of(name).value_or(Capability{});
    // The last two digits of an AMD name are in hex, so the longer is the newer.
    return std::tuple(kind != platform::nvidia, kind, capability.major, capability.minor,
                      plain_name(name).size(), plain_name(name), is_ptx(name), name);
  };
  return key(left) < key(right);
}

}  // namespace kpack
