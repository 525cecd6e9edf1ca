#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/text.hpp"

namespace kpack {

// Ids as users give them. Each names a test, or all whose ids start with it up to a `/`, a `::` or
// a `.` or `[` in a case's name. The set remembers which of them have named something.
class IdSet {
 public:
  using Accept = std::function<bool(std::size_t place)>;
  enum class Wildcards { off, on };
  explicit IdSet(const Strings& ids, Wildcards wildcards = Wildcards::off);

  [[nodiscard]] bool empty() const { return ids_.empty(); }
  // The place, among the ids, of one that names the test and, if that is given, is accepted.
  std::optional<std::size_t> find(std::string_view test, const Accept& accept = {}) {
    return find(test, test.find("::"), accept);
  }
  // For an id that is a case's name alone.
  std::optional<std::size_t> find_case(std::string_view test, const Accept& accept = {}) {
    return find(test, 0, accept);
  }
  // Whether an id may name some cases of the suite, which only its list can tell. The ids of
  // a pytest suite's cases start with one of its files.
  [[nodiscard]] bool reaches_into(std::string_view suite, const Strings& files = {}) const;
  // For a suite whose cases will not be known.
  void excuse(std::string_view suite, const Strings& files = {});
  // The places of those that have named nothing.
  [[nodiscard]] std::vector<std::size_t> unused() const;
  [[nodiscard]] const std::string& operator[](std::size_t place) const { return ids_[place].typed; }

 private:
  struct Id {
    std::string typed;
    std::string text;
    bool is_pattern = false;
    bool used = false;

    [[nodiscard]] bool reaches_into(std::string_view suite, const Strings& files) const;
  };

  std::optional<std::size_t> find(std::string_view test, std::size_t name_start,
                                  const Accept& accept);

  std::vector<Id> ids_;
  std::unordered_multimap<std::string, std::size_t> by_text_;
  std::vector<std::size_t> patterns_;
};

}  // namespace kpack
