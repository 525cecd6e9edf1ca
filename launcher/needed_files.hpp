// Which of a bundle's files a run needs: see docs/cache.md.
#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "bundle/bundle.hpp"

namespace kpack {

class NeededFiles {
 public:
  // All that any run could use.
  NeededFiles() = default;
  // `architectures` are those of the host's devices.
  NeededFiles(const Bundle& bundle, const std::vector<const Suite*>& suites,
              const Strings& architectures);

  [[nodiscard]] bool has(const Entry& entry) const;
  [[nodiscard]] const std::vector<const Entry*>& left_among_tests() const { return among_tests_; }

 private:
  std::unordered_set<std::string_view> left_out_;
  std::vector<const Entry*> among_tests_;
};

}  // namespace kpack
