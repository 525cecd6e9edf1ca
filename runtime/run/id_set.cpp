#include "run/id_set.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "base/user_input.hpp"

namespace kpack {

namespace {

bool is_decimal_point(std::string_view text, std::size_t at) {
  return matches_glob("[0-9].[0-9]", std::string(text.substr(at - 1, 3)));
}

}  // namespace

IdSet::IdSet(const Strings& ids, Wildcards wildcards) {
  for (const auto& typed : ids) {
    const std::string text = typed.starts_with("./") ? typed.substr(2) : typed;
    const bool is_pattern =
        wildcards == Wildcards::on && text.find_first_of("*?") != std::string::npos;
    if (is_pattern) patterns_.push_back(ids_.size());
    // "math/" means "math", but a name may really end in a separator, so both forms are kept.
    by_text_.emplace(text, ids_.size());
    by_text_.emplace(text.substr(0, text.find_last_not_of("/:.") + 1), ids_.size());
    ids_.push_back({typed, text, is_pattern});
  }
}

std::optional<std::size_t> IdSet::find(std::string_view test, std::size_t name_start,
                                       const Accept& accept) {
  std::optional<std::size_t> found;
  const auto use = [&](std::size_t place) {
    ids_[place].used = true;
    if (!accept || accept(place)) found = place;
  };
  for (std::size_t end = 1; end <= test.size() && !empty(); ++end) {
    const std::string_view rest = test.substr(end);
    const bool at_boundary =
        rest.empty() || rest.starts_with('/') || rest.starts_with("::") ||
        (rest.starts_with('[') && end > name_start) ||
        (rest.starts_with('.') && end > name_start && !is_decimal_point(test, end));
    if (!at_boundary) continue;
    const std::string start(test.substr(0, end));
    for (const std::size_t place : patterns_) {
      if (matches_wildcards(ids_[place].text, start)) use(place);
    }
    for (auto [id, last] = by_text_.equal_range(start); id != last; ++id) use(id->second);
  }
  return found;
}

bool IdSet::Id::reaches_into(std::string_view suite, const TestFiles& files) const {
  const std::string fixed = text.substr(0, is_pattern ? text.find_first_of("*?") : text.size());
  const std::string path = normal_path(fixed.substr(0, fixed.find("::")));
  const auto leads_to = [&](const std::string& file) {
    return is_within(file, path) || is_within(path, file) ||
           (is_pattern && file.starts_with(fixed));
  };
  // A plugin may collect files with any other suffix, and those files are not known.
  if (!files.paths.empty() && (std::ranges::any_of(files.paths, leads_to) ||
                               (contains(name_of(path), ".") && !path.ends_with(files.suffix))))
    return true;
  const std::string start = std::string(suite) + "::";
  return (fixed.starts_with(start) && (is_pattern || fixed != start)) ||
         (is_pattern && start.starts_with(fixed));
}

bool IdSet::reaches_into(std::string_view suite, const TestFiles& files) const {
  return std::ranges::any_of(ids_, [&](const Id& id) { return id.reaches_into(suite, files); });
}

void IdSet::assume_used(std::string_view suite, const TestFiles& files) {
  find(suite);
  for (Id& id : ids_) id.used = id.used || id.reaches_into(suite, files);
}

std::vector<std::size_t> IdSet::unused() const {
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < ids_.size(); ++place) {
    if (!ids_[place].used) places.push_back(place);
  }
  return places;
}

}  // namespace kpack
