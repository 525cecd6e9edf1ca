// What the packer left out of a bundle, and by which rule. packer/files/rules.cpp decides.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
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
  driver,
  host_library,
  special_file,
  link_to_omitted,
  ignored,
  not_named,
  outside,
  program,
  python_module,
};

struct RuleText {
  std::string_view name;    // In the manifest and in `kpack inspect --json`.
  std::string_view what;    // Completes "it is ...".
  std::string_view remedy;  // How to pack such a file after all.
};

// In the order of OmissionRule.
inline constexpr std::array<RuleText, 19> rule_texts{{
    {"excluded", "matched by --exclude", "take that pattern out of --exclude"},
    {"version_control", "version control's own data", "pack it with --data"},
    {"build_state", "the build system's own state", "pack it with --data"},
    {"object", "an object file or static archive that no test refers to", "pack it with --data"},
    {"other_build_tree", "another build tree", "pack it with --data"},
    {"virtual_environment", "a Python environment", "pack it with --data"},
    {"cache", "a cache", "pack it with --data"},
    {"unreferenced", "a built program or library that no test refers to", "pack it with --data"},
    {"credential", "a credential that git does not track", "pack it with --data"},
    {"not_imported", "no part of the Python package that the tests import", "pack it with --data"},
    {"driver", "the GPU driver", "the target's own is used, since it must match the kernel there"},
    {"host_library", "left to the target by --host-lib", "take that pattern out of --host-lib"},
    {"special_file", "not a regular file", "have the test make it"},
    {"link_to_omitted", "a link to what is left out", "pack what it leads to with --data"},
    {"ignored", "something that git ignores", "pack it with --data"},
    {"not_named", "in the project, but outside the paths that were packed", "pack it with --data"},
    {"outside", "outside the paths that were packed", "pack it with --data"},
    {"program", "a program of the build machine",
     "install it on the target or pack it with --tool"},
    {"python_module", "installed, but not known to be imported", "pack it with --python-package"},
}};

constexpr const RuleText& text_of(OmissionRule rule) {
  return rule_texts.at(static_cast<std::size_t>(rule));
}

// What keeps the name of a left-out file or folder in the run's tree, so that listings are as in
// place. A test that reads a placeholder fails.
struct Placeholder {
  bool is_folder = false;
  std::uint16_t mode = 0;
  std::uint64_t size = 0;
  std::int64_t modified = 0;  // In nanoseconds.

  bool operator==(const Placeholder&) const = default;
};

struct Omission {
  std::string path;  // The entry that it would have been. A folder stands for all that is in it.
  OmissionRule rule = OmissionRule::excluded;
  std::optional<Placeholder> placeholder;  // None for what must be absent, as after --exclude.
};

}  // namespace kpack
