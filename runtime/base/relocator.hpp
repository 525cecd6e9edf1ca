#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kpack {

// Rewrites paths in any text. After add("/a", "/x"), apply() turns "-I/a/b" into "-I/x/b", and
// leaves "/ab" alone. Where several paths match, the longest wins.
class Relocator {
 public:
  void add(std::string from, std::string to);
  [[nodiscard]] bool empty() const { return pairs_.empty(); }
  [[nodiscard]] std::string apply(std::string_view text) const;

 private:
  std::vector<std::pair<std::string, std::string>> pairs_;
};

// Returns every path in `text` that is `folder` or lies below it.
std::vector<std::string> paths_below(std::string_view folder, std::string_view text);

}  // namespace kpack
