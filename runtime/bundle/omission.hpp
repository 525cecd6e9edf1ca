// What the packer left out of a bundle, and by which rule. packer/files/rules.cpp decides.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace kpack {

enum class OmissionRule : std::uint8_t {
  excluded,
  version_control,
  build_state,
  object,
  other_build_tree,
  virtual_environment,
  cache,
  unreferenced,
  credential,
  not_imported,
  bundle,
  driver,
  host_library,
  special_file,
  link_to_omitted,
};

struct RuleText {
  std::string_view name;    // In the manifest and in `kpack inspect --json`.
  std::string_view what;    // Completes "it is ...".
  std::string_view remedy;  // How to pack such a file after all.
};

// In the order of OmissionRule.
inline constexpr std::array<RuleText, 15> rule_texts{{
    {"excluded", "matched by --exclude", "take that pattern out of --exclude"},
    {"version_control", "version control's own data", "pack it with --data"},
    {"build_state", "the build system's own state", "pack it with --data"},
    {"object", "an object file or static archive that no test refers to", "pack it with --data"},
    {"other_build_tree", "another build tree", "pack it with --data"},
    {"virtual_environment", "a Python environment", "pack it with --data, or see --python"},
    {"cache", "a cache", "pack it with --data"},
    {"unreferenced", "a built program or library that no test refers to", "pack it with --data"},
    {"credential", "a hidden file that looks like a credential", "pack it with --data"},
    {"not_imported", "no part of the Python package that the tests import", "pack it with --data"},
    {"bundle", "a bundle", "pack it with --data"},
    {"driver", "the GPU driver", "the target's own is used, since it must match the kernel there"},
    {"host_library", "left to the target by --host-lib", "take that pattern out of --host-lib"},
    {"special_file", "not a regular file", "have the test make it"},
    {"link_to_omitted", "a link to what is left out", "pack what it leads to with --data"},
}};

constexpr const RuleText& text_of(OmissionRule rule) {
  return rule_texts.at(static_cast<std::size_t>(rule));
}

struct Omission {
  std::string path;  // The entry that it would have been. A folder stands for all that is in it.
  OmissionRule rule = OmissionRule::excluded;
};

}  // namespace kpack
