#include "frameworks/name_index.hpp"

#include <bit>

namespace kpack {
namespace {

std::uint32_t hash_of(std::string_view name) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>{}(name));
}

}  // namespace

NameIndex::NameIndex(std::size_t expected) : slots_(std::bit_ceil(2 * expected + 2)) {
  starts_.reserve(expected + 1);
}

std::pair<std::size_t, bool> NameIndex::add(std::string_view name) {
  if (2 * size() == slots_.size()) grow();
  const std::uint32_t hash = hash_of(name);
  Slot& slot = slots_[slot_for(name, hash)];
  if (slot.count != 0) return {slot.count - 1, false};
  names_ += name;
  starts_.push_back(names_.size());
  slot = {hash, static_cast<std::uint32_t>(size())};
  return {size() - 1, true};
}

std::optional<std::size_t> NameIndex::find(std::string_view name) const {
  const std::size_t count = slots_[slot_for(name, hash_of(name))].count;
  return count != 0 ? std::optional(count - 1) : std::nullopt;
}

std::string_view NameIndex::operator[](std::size_t number) const {
  return std::string_view(names_).substr(starts_[number], starts_[number + 1] - starts_[number]);
}

std::size_t NameIndex::slot_for(std::string_view name, std::uint32_t hash) const {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t at = hash & mask;; at = (at + 1) & mask) {
    const Slot& slot = slots_[at];
    if (slot.count == 0 || (slot.hash == hash && (*this)[slot.count - 1] == name)) return at;
  }
}

void NameIndex::grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
  const std::size_t mask = slots_.size() - 1;
  for (const Slot& slot : old) {
    if (slot.count == 0) continue;
    std::size_t at = slot.hash & mask;
    while (slots_[at].count != 0) at = (at + 1) & mask;
    slots_[at] = slot;
  }
}

}  // namespace kpack
