#include "frameworks/catch2_v2_list.hpp"

#include <algorithm>
#include <cstdlib>

#include "frameworks/case_list.hpp"

namespace kpack {

Strings catch2_labels(std::string_view tags) {
  Strings labels = split(tags, "[]");
  std::erase(labels, "");
  return labels;
}

std::optional<std::vector<Case>> parse_catch2_v2_list(std::string_view text) {
  const Strings lines = split(text, "\n");
  const auto heading = std::find_if(lines.begin(), lines.end(), [](const std::string& line) {
    return line.ends_with("All available test cases:") || line.ends_with("Matching test cases:");
  });
  if (heading == lines.end()) return std::nullopt;
  const auto total = std::find_if(heading + 1, lines.end(), [](const std::string& line) {
    return matches_glob("[0-9]* test case*", line);
  });
  if (total == lines.end()) return std::nullopt;
  const std::ptrdiff_t count = std::strtol(total->c_str(), nullptr, 10);
  if (lines.end() - total - 2 <= count) return std::nullopt;

  // A name is indented by 2, the rest of it by 4, and its tags by 6.
  Strings tags;
  for (auto line = heading + 1; line != total; ++line) {
    const auto indent = line->find_first_not_of(' ');
    if (indent == 6 && !tags.empty()) {
      tags.back() += line->substr(indent);
    } else if (indent == 2 || indent == 3) {
      tags.emplace_back();
    }
  }
  if (std::ssize(tags) != count) return std::nullopt;

  CaseList cases;
  auto line = total + 2;
  for (const auto& text_of_tags : tags) {
    const std::string_view name = *line++;
    const bool quoted = name.starts_with("\"#") && name.ends_with('"');
    cases.add(as_in_xml(quoted ? name.substr(1, name.size() - 2) : name),
              catch2_labels(text_of_tags));
  }
  return cases.take();
}

}  // namespace kpack
