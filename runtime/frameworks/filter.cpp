#include "frameworks/filter.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "base/user_input.hpp"
#include "frameworks/name_index.hpp"

namespace kpack {
namespace {

constexpr std::size_t fewest_for_patterns = 1000;
// GoogleTest looks a name up, but tries a pattern on every case. So a glob must save many names.
constexpr std::size_t fewest_for_a_glob = 50;
// Trying a pattern of words reads the whole list, so their number is bounded.
constexpr std::size_t most_word_patterns = 64;
constexpr std::size_t most_exceptions_to_words = 20;
// Catch2 tries a pattern on every case, and its exceptions only on the cases that match. So a
// prefix is split when its exceptions would cost more than this many further patterns.
constexpr std::size_t patterns_worth_a_split = 8;

const std::string& key_of(const Case& test) {
  return test.key.empty() ? test.name : test.key;
}

bool must_run_alone(const Case& test) {
  return test.duplicate_index != 0 || test.twins != 0;
}

bool matches_piece(std::string_view piece, std::string_view text) {
  const bool is_open_before = piece.starts_with('*');
  piece.remove_prefix(is_open_before ? 1 : 0);
  if (!piece.ends_with('*')) return is_open_before ? text.ends_with(piece) : text == piece;
  piece.remove_suffix(1);
  return is_open_before ? contains(text, piece) : text.starts_with(piece);
}

// Finds patterns that select as many of the wanted keys as they can, and no other key.
class PatternFinder {
 public:
  PatternFinder(const Strings& all, const NameIndex& wanted, FilterLimits limits,
                CaseFilter& filter)
      : limits_(limits), filter_(filter) {
    if (is_specs()) folded_.reserve(all.size());
    keys_.reserve(all.size());
    for (const std::string& key : all) {
      const std::string_view text = is_specs() ? folded_.emplace_back(lower_case(trim(key))) : key;
      const auto number = wanted.find(key);
      const State state = number ? State::wanted : State::unwanted;
      const std::size_t escape = text.find("\\x");
      if (escape == std::string_view::npos) {
        keys_.push_back({text, number.value_or(0), state});
      } else {
        unsure_.push_back({text.substr(0, escape), 0, state});
      }
    }
    std::ranges::stable_sort(keys_, {}, &Key::text);
  }

  // Adds the patterns to the filter, and clears `needs_name` for the keys that they select.
  void find(const Strings& words, std::vector<bool>& needs_name) {
    rule_out_by_words(words);
    take_words(words);
    take_prefixes(keys_, false);
    // Parameters are numbered without padding, so cases 5000 to 5999 need "5???": "5*" would also
    // match case 500. Hence a second pass, over keys of equal length.
    if (!is_specs() && is_worth_a_pattern(count(State::wanted, keys_)))
      take_prefixes_of_one_length();
    for (const Key& key : keys_) {
      if (key.state == State::selected) needs_name[key.number] = false;
    }
  }

 private:
  enum class State { unwanted, wanted, selected };
  struct Key {
    std::string_view text;  // As the framework compares it.
    std::size_t number;     // Among the wanted keys, if it is one.
    State state;
  };
  using Range = std::span<Key>;

  [[nodiscard]] bool is_specs() const { return limits_.syntax == FilterSyntax::specs; }

  static std::size_t count(State state, std::span<const Key> range) {
    return static_cast<std::size_t>(std::ranges::count(range, state, &Key::state));
  }

  // A name costs Catch2 as much as a pattern does.
  [[nodiscard]] bool is_worth_a_pattern(std::size_t names) const {
    return names >= (is_specs() ? 2 : fewest_for_a_glob);
  }

  // Returns `text` as a part of a pattern, or "" if it cannot be one.
  [[nodiscard]] std::string quoted(std::string_view text) const {
    const auto is_special = [](unsigned char c) { return c < ' ' || c == '*' || c == '\\'; };
    if (text.empty() || std::ranges::any_of(text, is_special)) return {};
    std::string pattern = limits_.pattern_for(std::string(text));
    return contains(pattern, "*") ? "" : pattern;
  }

  // Returns a function that tells whether `pattern` matches a key.
  [[nodiscard]] auto matcher(const std::string& pattern) const {
    return [pattern, pieces = is_specs() ? pieces_of(pattern) : Strings{}](const Key& key) {
      const auto is_in_key = [&](const auto& piece) { return matches_piece(piece, key.text); };
      return pieces.empty() ? matches_wildcards(pattern, key.text)
                            : std::ranges::all_of(pieces, is_in_key);
    };
  }

  [[nodiscard]] std::string_view fixed_start(std::string_view pattern) const {
    return pattern.substr(0, pattern.find_first_of(is_specs() ? "*" : "*?"));
  }

  [[nodiscard]] bool may_match_unsure(std::string_view pattern, State state) const {
    const std::string_view start = fixed_start(pattern);
    return std::ranges::any_of(unsure_, [&](const Key& key) {
      return key.state == state && (start.starts_with(key.text) || key.text.starts_with(start));
    });
  }

  Range keys_starting_with(std::string_view start) {
    const auto head = [&](const Key& key) { return key.text.substr(0, start.size()); };
    return {std::ranges::lower_bound(keys_, start, {}, head),
            std::ranges::upper_bound(keys_, start, {}, head)};
  }

  // Whether a pattern can exclude `key`, an element of keys_, and nothing that is wanted.
  [[nodiscard]] bool can_exclude(const Key& key) const {
    const std::span<const Key> alike(std::ranges::lower_bound(keys_, key.text, {}, &Key::text),
                                     std::ranges::upper_bound(keys_, key.text, {}, &Key::text));
    return !key.text.empty() && quoted(key.text) == key.text && fixed_start(key.text) == key.text &&
           count(State::unwanted, alike) == alike.size();
  }

  // Adds `pattern` to the filter, if it selects enough more of the wanted keys, and if
  // it matches at most `most_exceptions` unwanted keys, which can be excluded by name.
  bool take(Pattern pattern, std::size_t most_exceptions) {
    if (may_match_unsure(pattern.wanted, State::unwanted)) return false;
    const auto matches = matcher(pattern.wanted);
    std::vector<Key*> gained;
    Strings exceptions;
    for (Key& key : keys_starting_with(fixed_start(pattern.wanted))) {
      const auto is_in_key = [&](const auto& piece) { return matches_piece(piece, key.text); };
      if (key.state == State::selected || !matches(key) ||
          std::ranges::any_of(pattern.unless, is_in_key))
        continue;
      if (key.state == State::wanted) {
        gained.push_back(&key);
      } else if (exceptions.size() < most_exceptions && can_exclude(key)) {
        exceptions.emplace_back(key.text);
      } else {
        return false;
      }
    }
    if (!is_worth_a_pattern(gained.size())) return false;
    for (Key* key : gained) key->state = State::selected;
    pattern.unless.insert(pattern.unless.end(), exceptions.begin(), exceptions.end());
    filter_.patterns.push_back(std::move(pattern));
    return true;
  }

  // Returns a pattern for each way in which the keys in `state` contain `words`, the shortest
  // first. Each has the words that those keys lack as its `unless`.
  [[nodiscard]] std::vector<Pattern> patterns_of(const Strings& words, State state) const {
    std::map<std::pair<std::size_t, std::string>, Strings> found;
    std::vector<std::pair<std::size_t, std::size_t>> spans;
    std::set<std::vector<std::string_view>> seen;
    std::vector<std::string_view> parts;
    for (const Key& key : keys_) {
      if (key.state != state || seen.size() == most_word_patterns) continue;
      const std::string lower = lower_case(key.text);
      spans.clear();
      for (const std::string& word : words) spans.emplace_back(lower.find(word), word.size());
      std::ranges::sort(spans);
      parts.clear();
      for (const auto& [at, size] : spans) {
        if (at != std::string::npos) parts.push_back(key.text.substr(at, size));
      }
      if (!seen.insert(parts).second) continue;
      std::string pattern = "*";
      for (const std::string_view part : parts) {
        found.try_emplace({1, "*" + quoted(part) + "*"});
        pattern += quoted(part) + "*";
      }
      Strings& lacked = found[{parts.size(), pattern}] = {};
      for (const std::string& word : words) {
        if (!contains(lower, word)) lacked.push_back("*" + quoted(word) + "*");
      }
    }
    std::vector<Pattern> patterns;
    patterns.reserve(found.size());
    for (auto& [key, lacked] : found) patterns.push_back({key.second, std::move(lacked)});
    return patterns;
  }

  [[nodiscard]] Strings quotable(Strings words) const {
    std::erase_if(words, [this](const std::string& word) { return quoted(word).empty(); });
    return words;
  }

  // Excludes the words, as in "not large", that no wanted key has. The keys that have them need no
  // further thought.
  void rule_out_by_words(const Strings& words) {
    if (words.empty()) return;
    for (const auto& [pattern, lacked] : patterns_of(quotable(words), State::unwanted)) {
      const auto matches = matcher(pattern);
      const auto is_lost = [&](const Key& key) {
        return key.state == State::wanted && matches(key);
      };
      if (pattern == "*" || (is_specs() && pieces_of(pattern).size() > 1) ||
          may_match_unsure(pattern, State::wanted) || std::ranges::any_of(keys_, is_lost))
        continue;
      if (std::erase_if(keys_, matches) > 0) filter_.ruled_out.push_back(pattern);
    }
  }

  void take_words(const Strings& words) {
    if (words.empty()) return;
    const std::vector<Pattern> patterns = patterns_of(quotable(words), State::wanted);
    for (const Pattern& pattern : patterns) {
      if (pattern.wanted != "*") take({pattern.wanted}, most_exceptions_to_words);
    }
    if (!is_specs()) return;
    for (const Pattern& pattern : patterns) {
      if (!pattern.unless.empty()) take(pattern, most_exceptions_to_words);
    }
  }

  // Tries the start that all of `range` shares as a pattern.
  bool take_prefix(Range range, std::string_view start, bool of_one_length) {
    const std::size_t unwanted = count(State::unwanted, range);
    const std::size_t worth = std::min(count(State::wanted, range) - 1, patterns_worth_a_split);
    if (unwanted > (is_specs() ? worth * keys_.size() / range.size() : 0)) return false;
    const std::string pattern = quoted(start);
    const std::string rest =
        of_one_length ? std::string(range.front().text.size() - start.size(), '?') : "*";
    return !pattern.empty() && take({pattern + rest}, unwanted);
  }

  // Divides the sorted keys of `all` by their next byte, until a part can be one pattern.
  void take_prefixes(Range all, bool of_one_length) {
    for (std::vector<Range> left{all}; !left.empty();) {
      Range range = left.back();
      left.pop_back();
      if (!is_worth_a_pattern(count(State::wanted, range))) continue;
      const std::string_view first = range.front().text;
      const std::string_view start(first.begin(),
                                   std::ranges::mismatch(first, range.back().text).in1);
      if (take_prefix(range, start, of_one_length)) continue;
      const auto next_byte = [&](const Key& key) { return key.text.substr(start.size(), 1); };
      while (!range.empty() && range.back().text.size() > start.size()) {
        const Range part(std::ranges::lower_bound(range, next_byte(range.back()), {}, next_byte),
                         range.end());
        left.push_back(part);
        range = range.first(range.size() - part.size());
      }
    }
  }

  void take_prefixes_of_one_length() {
    std::map<std::size_t, std::vector<Key>> by_length;
    for (const Key& key : keys_) by_length[key.text.size()].push_back(key);
    for (auto& [length, keys] : by_length) take_prefixes(keys, true);
  }

  FilterLimits limits_;
  CaseFilter& filter_;
  Strings folded_;
  std::vector<Key> keys_;  // Sorted by their text.
  // The keys in which the framework has spelled a byte as \xNN. The name's own bytes are only known
  // up to there, so that is where their text ends.
  std::vector<Key> unsure_;
};

// Returns the keys in `all` that the names of wanted keys match by accident, and that a pattern of
// their own can exclude without excluding a wanted key.
Strings lookalikes_of(const NameIndex& wanted, const std::vector<bool>& needs_name,
                      const Strings& all, FilterLimits limits) {
  Strings patterns;
  for (std::size_t number = 0; number < wanted.size(); ++number) {
    if (!needs_name[number]) continue;
    const std::string pattern = limits.pattern_for(std::string(wanted[number]));
    if (contains(pattern, "*") || contains(pattern, "?")) patterns.push_back(lower_case(pattern));
  }
  Strings lookalikes;
  if (patterns.empty() || patterns.size() > fewest_for_patterns) return lookalikes;
  for (const std::string& key : all) {
    const std::string lower = lower_case(key);
    const auto lets_in = [&](const auto& pattern) { return matches_wildcards(pattern, lower); };
    if (wanted.contains(key) || std::ranges::none_of(patterns, lets_in)) continue;
    const std::string own = lower_case(limits.pattern_for(key));
    std::size_t hit = 0;
    while (hit < wanted.size() && !matches_wildcards(own, lower_case(wanted[hit]))) ++hit;
    if (hit == wanted.size()) lookalikes.push_back(key);
  }
  return lookalikes;
}

std::size_t bytes_of(const Strings& patterns) {
  std::size_t bytes = 0;
  for (const std::string& pattern : patterns) bytes += pattern.size() + 1;
  return bytes;
}

}  // namespace

CaseFilter plan_filter(const Request& request, FilterLimits limits) {
  const Cases& cases = request.cases;
  if (cases.empty() || request.is_whole) return {};
  if (must_run_alone(*cases.front()))
    return {.cases = {cases.front()}, .leaves_cases_out = cases.size() > 1};

  CaseFilter filter;
  NameIndex wanted(cases.size());
  for (const Case* test : cases) {
    if (!must_run_alone(*test)) wanted.add(key_of(*test));
    filter.leaves_cases_out |= must_run_alone(*test);
  }
  std::vector<bool> needs_name(wanted.size(), true);
  if (request.listed_keys != nullptr && limits.pattern_for != nullptr) {
    if (request.allows_patterns && cases.size() >= fewest_for_patterns) {
      PatternFinder(*request.listed_keys, wanted, limits, filter)
          .find(request.keywords, needs_name);
    }
    filter.excluded = lookalikes_of(wanted, needs_name, *request.listed_keys, limits);
  }
  if (filter.patterns.empty()) filter.ruled_out.clear();
  std::size_t bytes = 0;
  const auto fits = [&](std::size_t size) {
    const bool has_room = std::exchange(bytes, bytes + size + 1) == 0 || bytes <= limits.most_bytes;
    filter.leaves_cases_out |= !has_room;
    return has_room;
  };
  std::erase_if(filter.patterns, [&](const Pattern& pattern) {
    return !fits(pattern.wanted.size() + bytes_of(pattern.unless));
  });
  for (const Case* test : cases) {
    const auto number = wanted.find(key_of(*test));
    if (number && needs_name[*number] && fits(key_of(*test).size())) filter.cases.push_back(test);
  }
  return filter;
}

Strings wanted_globs(const CaseFilter& filter, FilterLimits limits) {
  Strings globs;
  for (const Pattern& pattern : filter.patterns) globs.push_back(pattern.wanted);
  for (const Case* test : filter.cases) globs.push_back(limits.pattern_for(key_of(*test)));
  return globs;
}

Strings unwanted_globs(const CaseFilter& filter, FilterLimits limits) {
  Strings globs = filter.ruled_out;
  for (const Pattern& pattern : filter.patterns)
    globs.insert(globs.end(), pattern.unless.begin(), pattern.unless.end());
  for (const std::string& key : filter.excluded) globs.push_back(limits.pattern_for(key));
  return globs;
}

Strings pieces_of(std::string_view pattern) {
  const Strings parts = split(pattern, "*");
  Strings pieces;
  for (std::size_t at = 0; at < parts.size(); ++at) {
    if (!parts[at].empty())
      pieces.push_back((at > 0 ? "*" : "") + parts[at] + (at + 1 < parts.size() ? "*" : ""));
  }
  return pieces.empty() ? Strings{"*"} : pieces;
}

Strings keys_of(const std::vector<Case>& cases) {
  Strings keys;
  keys.reserve(cases.size());
  for (const Case& test : cases) keys.push_back(key_of(test));
  return keys;
}

}  // namespace kpack
