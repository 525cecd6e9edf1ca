// Each target defines try_input(). An Error is a right answer to bad input, and any other exception
// is a finding.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "base/error.hpp"

namespace kpack::fuzz {

void try_input(std::string_view input);

// Paths in a folder of this process's own.
std::string at(std::string_view name);
std::string put(std::string_view name, std::string_view bytes);

// What comes before the first mark, and what comes after it.
std::pair<std::string_view, std::string_view> cut(std::string_view input, std::string_view mark);

void require(bool holds, std::string_view what);

template <typename Action>
void may_refuse(const Action& action) {
  try {
    action();
  } catch (const Error&) {
    return;
  }
}

}  // namespace kpack::fuzz
