#include "run/selection.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/format.hpp"
#include "run/events.hpp"

namespace kpack {
namespace {

bool covers(std::string_view id, std::string_view test) {
  if (!test.starts_with(id)) return false;
  const std::string_view rest = test.substr(id.size());
  return rest.empty() || rest.starts_with('/') || rest.starts_with("::") ||
         (rest.starts_with('.') && contains(id, "::"));
}

bool points_into(std::string_view id, std::string_view suite) {
  return covers(id, suite) || (id.starts_with(suite) && id.substr(suite.size()).starts_with("::"));
}

}  // namespace

Selection::Selection(const Strings& ids, std::string_view keywords) : keywords_(keywords) {
  for (const auto& typed : ids) {
    std::string_view id = typed;
    if (id.starts_with("./")) id.remove_prefix(2);
    ids_.push_back({typed, std::string(id.substr(0, id.find_last_not_of("/:.") + 1))});
  }
}

bool Selection::may_select(std::string_view suite) const {
  return ids_.empty() || std::any_of(ids_.begin(), ids_.end(),
                                     [&](const Id& id) { return points_into(id.text, suite); });
}

bool Selection::select(std::string_view suite, std::string_view name) {
  const std::string test = test_id(suite, name);
  bool named = ids_.empty();
  for (Id& id : ids_) {
    if (covers(id.text, test)) named = id.matched = true;
  }
  const std::string lower = lower_case(test);
  return named && keywords_.evaluate(
                      [&](const std::string& word) { return contains(lower, lower_case(word)); });
}

void Selection::excuse(std::string_view suite) {
  for (Id& id : ids_) id.matched = id.matched || points_into(id.text, suite);
}

void Selection::check_ids_matched() const {
  for (const Id& id : ids_) {
    if (!id.matched) {
      throw usage_error(sformat("no test has the id \"{}\"", id.typed),
                        "--list shows the ids, and -k selects by a part of one");
    }
  }
}

}  // namespace kpack
