#include "prepare/placeholders.hpp"

#include <sys/stat.h>

#include "base/environment.hpp"
#include "base/path.hpp"
#include "process/spawn.hpp"

namespace kpack {
namespace {

Entry entry_for(const std::string& path, const Placeholder& placeholder) {
  const unsigned mode =
      (placeholder.mode & 0775U) | S_ISVTX | (placeholder.is_folder ? S_IRWXU : 0);
  return {.path = path,
          .kind = placeholder.is_folder ? EntryKind::folder : EntryKind::data,
          .mode = static_cast<std::uint16_t>(mode),
          .size = placeholder.is_folder ? 0 : placeholder.size,
          .modified = placeholder.modified};
}

}  // namespace

// The host's own copy of a program is used, wherever PATH finds that copy.
std::vector<Omission> omissions_with_placeholders(const Manifest& manifest) {
  const Environment environment = Environment::inherited();
  std::vector<Omission> omissions = manifest.omissions;
  std::erase_if(omissions, [&](const Omission& omission) {
    return !omission.placeholder || (omission.rule == OmissionRule::program &&
                                     find_program(name_of(omission.path), environment));
  });
  return omissions;
}

std::vector<Entry> placeholders_for(const std::vector<Omission>& omissions) {
  std::vector<Entry> entries;
  for (const auto& [path, rule, placeholder] : omissions) {
    entries.push_back(entry_for(path, *placeholder));
    // pytest then keeps out of the folder, as it does in place.
    if (rule == OmissionRule::virtual_environment && placeholder->is_folder)
      entries.push_back(entry_for(join_path(path, environment_marker), {.mode = 0644, .size = 1}));
  }
  return entries;
}

}  // namespace kpack
