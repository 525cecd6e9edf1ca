#pragma once

#include <cstdint>
#include <map>

#include "base/text.hpp"

struct Dwfl;

namespace kpack::stacks {

// Says which functions and lines an address of a process belongs to.
class Symbols {
 public:
  enum class Source { symbol_tables, debug_information };

  // `modules` comes from an Unwinder.
  Symbols(Dwfl* modules, Source source) : modules_(modules), source_(source) {}

  // Returns a line for each function that was inlined at `address`, and then a line for the
  // function that holds them, such as "fill(int*) at /src/fill.cpp:12 in libfill.so".
  const Strings& describe(std::uint64_t address);

 private:
  [[nodiscard]] Strings look_up(std::uint64_t address) const;

  Dwfl* modules_;
  Source source_;
  std::map<std::uint64_t, Strings> known_;
};

}  // namespace kpack::stacks
