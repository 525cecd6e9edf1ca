#include "frameworks/excerpt.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"

namespace kpack {

void Excerpt::add(std::string_view bytes) {
  total_ += bytes.size();
  const std::string_view first = bytes.substr(0, kept_at_each_end - head_.size());
  head_ += first;
  tail_ += bytes.substr(first.size());
  if (tail_.size() > 4 * kept_at_each_end) tail_.erase(0, tail_.size() - kept_at_each_end);
}

std::string Excerpt::text() const {
  const std::string tail = tail_.substr(tail_.size() - std::min(tail_.size(), kept_at_each_end));
  const std::uint64_t dropped = total_ - head_.size() - tail.size();
  if (dropped == 0) return head_ + tail;
  return sformat("{}\n[{} of output left out]\n{}", head_, human_size(dropped), tail);
}

std::string last_line_of(std::string_view output) {
  constexpr std::size_t longest = 200;
  const std::string_view said = trim(output);
  return std::string(said.substr(said.rfind('\n') + 1, longest));
}

}  // namespace kpack
