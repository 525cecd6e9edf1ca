#include "frameworks/case_list.hpp"

#include "base/format.hpp"

namespace kpack {
namespace {

std::string name_for(std::string_view key) {
  const std::string name = replace_all(std::string(trim(key)), "\n", " ");
  return name.empty() ? "(unnamed)" : name;
}

}  // namespace

Case& CaseList::add(std::string_view key, Strings labels) {
  const std::string name = name_for(key);
  const std::size_t duplicate_index = ++counts_[name];
  Case& test =
      cases_.emplace_back(Case{name, std::move(labels), false, std::string(key), duplicate_index});
  if (duplicate_index == 1) return test;
  // Another case may really be called "name (2)".
  for (std::size_t number = duplicate_index; !counts_.emplace(test.name, 1).second; ++number) {
    test.name = sformat("{} ({})", name, number);
  }
  return test;
}

std::vector<Case> CaseList::take() {
  for (Case& test : cases_) {
    if (counts_[name_for(test.key)] == 1) test.duplicate_index = 0;
  }
  return std::move(cases_);
}

std::string as_in_xml(std::string_view name) {
  std::string text;
  while (!name.empty()) {
    const auto byte = static_cast<unsigned char>(name[0]);
    const bool is_control = (byte < ' ' && (byte < '\t' || byte > '\r')) || byte == 0x7f;
    const std::size_t length = is_control ? 0 : utf8_length(name);
    text += length == 0 ? sformat("\\x{:02X}", byte) : name.substr(0, length);
    name.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

std::string with_wildcards_for_escapes(std::string key) {
  for (auto at = key.find("\\x"); at != std::string::npos; at = key.find("\\x", at)) {
    key.replace(at, 4, 1, '*');
  }
  return key;
}

}  // namespace kpack
