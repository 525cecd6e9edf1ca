#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kpack {

// Replaces whole paths, and the starts of those below them, in any text. The longest goes first.
class Relocator {
 public:
  void add(std::string from, std::string to);
  [[nodiscard]] bool empty() const { return pairs_.empty(); }
  [[nodiscard]] std::string apply(std::string_view text) const;
  [[nodiscard]] Relocator reversed() const;

 private:
  std::vector<std::pair<std::string, std::string>> pairs_;
};

// Each mention of the folder, with the rest of the path that it starts.
std::vector<std::string> paths_below(std::string_view folder, std::string_view text);

}  // namespace kpack
