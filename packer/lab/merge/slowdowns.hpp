// Compares figures with the baseline's, for the list of slowdowns and for --fail-slower.
#pragma once

#include <string>
#include <vector>

#include "lab/merge/merge.hpp"

namespace kpack {

// Returns the fraction that `text` gives, as 0.1 for "10%". Throws Fault::usage for other text.
double parse_slowdown(const std::string& text);

// Sets each figure's `before`, `margin` and `change`, and finds the figures that vanished.
void compare_figures(Merged& all, const std::vector<ParsedRun>& baseline);

// Fails the merge if a figure is slower, or if no figure could be judged.
void fail_on_slowdowns(Merged& all, const std::vector<ParsedRun>& baseline);

}  // namespace kpack
