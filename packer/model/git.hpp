// What git knows of the files to pack. Outside a repository, or without git, it knows nothing.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "base/text.hpp"

namespace kpack {

// Runs git in `folder`, and returns its output unless it fails.
std::optional<std::string> ask_git(const std::string& folder, Strings arguments);

// The real paths below `folder` that git ignores. A folder stands for all that is in it. Returns
// nothing if git cannot tell.
std::optional<std::set<std::string>> ignored_by_git(const std::string& folder);

// The names in `folder` that git tracks, or below which it tracks something.
std::set<std::string> names_tracked_by_git(const std::string& folder);

// The top of the work tree that holds `folder`, or "".
std::string top_of_repository(const std::string& folder);

}  // namespace kpack
