// The tests that a summary names.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "report/results.hpp"

namespace kpack {

struct Finding {
  std::string id;
  Strings places;       // The labels of the runs and devices.
  std::string pattern;  // See find_patterns().
  const Result* first = nullptr;
};

struct Section {
  const char* title;
  const char* key;  // In JSON.
  std::vector<Finding> findings;
};

// Failed and flaky tests, and with a baseline each kind of change.
std::vector<Section> sections_of(const Results& all);

std::string repeat_command(const Result& result, const Texts& texts);

}  // namespace kpack
