#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "frameworks/framework.hpp"

namespace kpack {

// Names the cases of a framework in which a name may be anything, and may come twice. The second
// case of a name becomes "name (2)".
class CaseList {
 public:
  Case& add(std::string_view key, Strings labels);
  std::vector<Case> take();

 private:
  std::vector<Case> cases_;
  std::unordered_map<std::string, std::size_t> bearers_;  // By name.
};

// Their XML spells a control character or bad UTF-8 as \xNN, and their filters want it as it was.
std::string as_in_xml(std::string_view name);
std::string with_wildcards_for_escapes(std::string key);

}  // namespace kpack
