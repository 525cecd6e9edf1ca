// The ways in which a user names tests: the expressions of -k and -m, ids, and skip files.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/text.hpp"

namespace kpack {

// An expression of -k or -m: words, joined by `and`, `or`, `not` and brackets.
class Expression {
 public:
  using IsTrue = std::function<bool(const std::string& word)>;

  // An empty text is always true. A malformed text throws Fault::usage.
  explicit Expression(std::string_view text = {});

  [[nodiscard]] bool empty() const { return words_.empty(); }
  // Returns the expression's words in lower case, which is also how `is_true` gets them.
  [[nodiscard]] const Strings& words() const { return words_; }
  [[nodiscard]] bool evaluate(const IsTrue& is_true) const;

 private:
  std::string text_;
  Strings words_;
};

// The source files of a suite whose ids start with a file's path: see CommandLineHooks.
struct TestFiles {
  std::span<const std::string> paths;
  std::string_view suffix;  // `paths` has every test file with this suffix.
};

// Test ids as the user typed them. "math" names "math/blas::Gemm.Small", and so do "math/blas" and
// "math/blas::Gemm": an id names every test that starts with it up to a `/` or a `::`, or up to a
// `.` or `[` in a case's name. But an id that is the whole id of a test names no other test. The
// set remembers which of its ids have named a test.
class IdSet {
 public:
  using Accept = std::function<bool(std::size_t place)>;
  enum class Wildcards { off, on };
  explicit IdSet(const Strings& ids, Wildcards wildcards = Wildcards::off);

  [[nodiscard]] bool empty() const { return ids_.empty(); }
  // Says that a test with the id `test` exists.
  void learn_id(const std::string& test);
  // Returns the index of an id that names `test` and, if `accept` is given, that it accepts.
  std::optional<std::size_t> find(std::string_view test, const Accept& accept = {}) {
    return find(test, test.find("::"), accept);
  }
  // The same, where `test` is a case's name without a suite.
  std::optional<std::size_t> find_case(std::string_view test, const Accept& accept = {}) {
    return find(test, 0, accept);
  }
  // Whether an id may name some of the suite's cases, which only listing the suite can confirm.
  [[nodiscard]] bool reaches_into(std::string_view suite, const TestFiles& files) const;
  // Counts the ids that may name a case of `suite` as used, since the suite will not be listed.
  void assume_used(std::string_view suite, const TestFiles& files);
  // The indexes of the ids that have named no test.
  [[nodiscard]] std::vector<std::size_t> unused() const;
  [[nodiscard]] const std::string& operator[](std::size_t place) const { return ids_[place].typed; }

 private:
  struct Id {
    std::string typed;
    std::string text;
    bool is_pattern = false;
    bool used = false;
    bool is_exact = false;  // `text` is the whole id of a test.

    [[nodiscard]] bool reaches_into(std::string_view suite, const TestFiles& files) const;
  };

  std::optional<std::size_t> find(std::string_view test, std::size_t name_start,
                                  const Accept& accept);

  std::vector<Id> ids_;
  std::unordered_multimap<std::string, std::size_t> by_text_;
  std::vector<std::size_t> patterns_;
};

struct SkipEntry {
  std::string id;  // The id may contain wildcards.
  std::string reason;
  std::string place;      // "FILE:LINE".
  Strings architectures;  // Patterns. With none, the entry applies to every device.

  // Whether the entry applies to a suite whose devices have the architectures in `present`.
  [[nodiscard]] bool applies_to(const Strings& present) const;
};

// Each line is `[ARCHITECTURES] ID  # reason`, of which only the id is needed. Throws Fault::usage.
std::vector<SkipEntry> read_skip_file(const std::string& path);

}  // namespace kpack
