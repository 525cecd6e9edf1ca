#include "report/results.hpp"

#include "base/format.hpp"
#include "base/path.hpp"

namespace kpack {
namespace {

constexpr std::string_view end_of_item = "\x02";

Strings unpack_list(std::string_view packed) {
  Strings items = split(packed, end_of_item);
  items.pop_back();
  return items;
}

}  // namespace

Texts::Id Texts::add(std::string_view text) {
  if (text.empty() && !texts_.empty()) return 0;
  if (const auto known = ids_.find(text); known != ids_.end()) return known->second;
  return ids_[texts_.emplace_back(text)] = static_cast<Id>(ids_.size());
}

std::string repeat_pattern(std::string command, const std::string& id) {
  const std::string word = shell_quote(id);
  const auto at = command.find(" " + word);
  return at == std::string::npos ? command : command.replace(at + 1, word.size(), id_mark);
}

std::string pack_properties(const std::vector<Property>& properties) {
  std::string packed;
  for (const auto& [name, value] : properties)
    packed += sformat("{1}{0}{2}{0}", end_of_item, printable(name), printable(value));
  return packed;
}

std::string pack_paths(const Strings& paths) {
  std::string packed;
  for (const auto& path : paths) (packed += printable(shown_path(path))) += end_of_item;
  return packed;
}

std::vector<Property> unpack_properties(std::string_view packed) {
  const Strings items = unpack_list(packed);
  std::vector<Property> properties;
  for (std::size_t at = 0; at + 1 < items.size(); at += 2)
    properties.push_back({items[at], items[at + 1]});
  return properties;
}

Strings unpack_paths(std::string_view packed) {
  return unpack_list(packed);
}

bool is_packed_list(std::string_view text) {
  return text.ends_with(end_of_item);
}

std::string libc_that_ran(const Strings& sentences) {
  Strings names;
  for (const auto& sentence : sentences)
    names.push_back(sentence.substr(0, sentence.find_first_of(",;")));
  return join(names, " and ");
}

std::map<std::string, std::string> describe_libraries(const std::vector<TakenLibrary>& libraries) {
  constexpr std::size_t digits_shown = 8;
  std::map<std::string, std::string> described;
  for (const TakenLibrary& library : libraries) {
    if (library.path.empty()) continue;
    std::string text = name_of(library.path);
    if (!contains(text, library.version)) text += " " + library.version;
    if (!library.build_id.empty())
      text += sformat(" (build {})", library.build_id.substr(0, digits_shown));
    described[printable(library.name)] = printable(text);
  }
  return described;
}

}  // namespace kpack
