#include "files/rules.hpp"

namespace kpack {
namespace {

using Content = FileFacts::Content;
using Kind = Root::Kind;

bool is_in_tree(const FileFacts& file) {
  return file.root == Kind::source_tree || file.root == Kind::build_tree;
}

bool is_asked_for(const FileFacts& file) {
  return file.is_named || file.reference == Reference::certain;
}

// Whether something that a tool keeps for itself stays behind.
bool is_tool_state_left_out(const FileFacts& file, OmissionRule kind) {
  if (kind == OmissionRule::version_control) return true;
  if (kind == OmissionRule::build_state) return !is_asked_for(file);
  if (file.root == Kind::data) return false;
  if (file.is_bytecode) return true;
  if (is_in_tree(file)) return !file.is_named && !file.in_named_folder;
  // The tests of a plain folder may well lie in a build tree, which cargo marks as a cache too.
  return kind == OmissionRule::virtual_environment ||
         (kind == OmissionRule::cache && file.is_hidden);
}

std::optional<OmissionRule> rule_for_content(const FileFacts& file) {
  const auto when = [](bool applies, OmissionRule rule) {
    return applies ? std::optional(rule) : std::nullopt;
  };
  const bool is_spare_product = file.root == Kind::build_tree &&
                                file.reference == Reference::none && !file.is_named &&
                                !file.in_named_folder;
  switch (file.content) {
    case Content::special:
      return OmissionRule::special_file;
    case Content::driver:
      return OmissionRule::driver;
    case Content::host_library:
      return OmissionRule::host_library;
    case Content::bundle:
      // Two bundles of one project must not grow by each other.
      return when(is_in_tree(file) && !is_asked_for(file), OmissionRule::unreferenced);
    case Content::object:
      return when(is_spare_product, OmissionRule::object);
    case Content::binary:
      return when(is_spare_product, OmissionRule::unreferenced);
    case Content::credential:
      return when(file.root != Kind::data, OmissionRule::credential);
    case Content::folder:
    case Content::other:
      break;
  }
  return std::nullopt;
}

}  // namespace

std::optional<OmissionRule> rule_for(const FileFacts& file) {
  if (file.is_excluded) return OmissionRule::excluded;
  if (file.root == Kind::imported && !file.is_imported) return OmissionRule::not_imported;
  if (file.tool_kind && is_tool_state_left_out(file, *file.tool_kind)) return file.tool_kind;
  if (const auto rule = rule_for_content(file)) return rule;
  if (file.is_ignored && !is_asked_for(file) && !file.in_named_folder) return OmissionRule::ignored;
  return std::nullopt;
}

}  // namespace kpack
