#include "base/relocator.hpp"

#include <algorithm>

#include "base/path_in_text.hpp"

namespace kpack {

void Relocator::add(std::string from, std::string to) {
  const auto shorter = std::ranges::find_if(
      pairs_, [&](const auto& pair) { return pair.first.size() < from.size(); });
  pairs_.emplace(shorter, std::move(from), std::move(to));
}

std::string Relocator::apply(std::string_view text) const {
  std::string result;
  std::size_t copied = 0;
  for (auto at = text.find('/'); at != std::string_view::npos;
       at = text.find('/', std::max(at + 1, copied))) {
    const auto is_here = [&](const auto& each) { return has_path_at(text, at, each.first); };
    const auto pair = std::ranges::find_if(pairs_, is_here);
    if (pair == pairs_.end()) continue;
    result.append(text.substr(copied, at - copied)).append(pair->second);
    copied = at + pair->first.size();
  }
  return result.append(text.substr(copied));
}

std::vector<std::string> paths_below(std::string_view folder, std::string_view text) {
  std::vector<std::string> paths;
  for (auto at = text.find(folder); at != std::string_view::npos; at = text.find(folder, at + 1)) {
    if (!has_path_at(text, at, folder)) continue;
    std::size_t end = at + folder.size();
    while (end < text.size() && (text[end] == '/' || is_name_character(text[end]))) ++end;
    paths.emplace_back(text.substr(at, end - at));
  }
  return paths;
}

}  // namespace kpack
