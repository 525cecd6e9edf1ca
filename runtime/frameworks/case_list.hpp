#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "frameworks/framework.hpp"

namespace kpack {

// Gives unique names to the cases of Catch2 and doctest, in which a name may be any text and may
// occur twice. The second case called "name" becomes "name (2)".
class CaseList {
 public:
  Case& add(std::string_view key, Strings labels);
  std::vector<Case> take();

 private:
  std::vector<Case> cases_;
  std::unordered_map<std::string, std::size_t> counts_;  // How many cases have each name.
};

// Spells control characters and bad UTF-8 as \xNN, as the XML of Catch2 and doctest does.
std::string as_in_xml(std::string_view name);
// Replaces each \xNN with `*`, since a filter is matched against the name's original bytes.
std::string with_wildcards_for_escapes(std::string key);

}  // namespace kpack
