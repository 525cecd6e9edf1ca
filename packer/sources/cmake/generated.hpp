// What kpack makes in a project, and how it knows that for its own. All of it lies in kpack-build/.
#pragma once

#include <string>

#include "base/text.hpp"

namespace kpack {

constexpr const char* generated_folder = "kpack-build";

// Makes a folder that is kpack's with all that comes to lie in it. Throws if another is there.
void make_own_folder(const std::string& path);

bool is_own_folder(const std::string& path);

// Writes a CMake file, whose first line vouches for the rest. Without `force`, one that someone has
// written or changed is not replaced.
void write_generated(const std::string& path, const std::string& text, bool force);

struct Cleaning {
  Strings removable;
  Strings edited;   // Generated, and then changed.
  Strings foreign;  // Not kpack's.
};

Cleaning survey_generated(const std::string& folder);

}  // namespace kpack
