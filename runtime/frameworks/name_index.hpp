// Numbers the distinct names of cases from 0, in the order in which they are added.
//
// A standard hash table allocates each element by itself. With 100,000 cases, chasing and freeing
// those elements takes more of the runner's time than anything else. This table has three arrays.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kpack {

class NameIndex {
 public:
  explicit NameIndex(std::size_t expected = 0);

  // Returns the number of `name`, and whether the name is new.
  std::pair<std::size_t, bool> add(std::string_view name);
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  [[nodiscard]] bool contains(std::string_view name) const { return find(name).has_value(); }
  [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
  // The result is valid until the next call of add().
  [[nodiscard]] std::string_view operator[](std::size_t number) const;

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t count = 0;  // The name's number plus 1, or 0 if the slot is free.
  };

  // Returns the index of the slot that has `name`, or else of the free slot where it belongs.
  [[nodiscard]] std::size_t slot_for(std::string_view name, std::uint32_t hash) const;
  void grow();

  std::vector<Slot> slots_;  // Their number is a power of two, and at most half are in use.
  std::string names_;
  std::vector<std::size_t> starts_{0};  // Of each name in names_, and of the next.
};

}  // namespace kpack
