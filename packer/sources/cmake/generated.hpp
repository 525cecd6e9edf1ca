// The files and folders that kpack makes in kpack-build/, marked so that only they are ever
// removed.
#pragma once

#include <string>

#include "base/text.hpp"

namespace kpack {

// Makes a folder whose whole contents count as kpack's. Throws if someone else's folder is there.
void make_own_folder(const std::string& path);

bool is_own_folder(const std::string& path);

// Writes a CMake file, whose first line has a digest of the rest. Without `force`, a file that
// someone has written or changed is not replaced.
void write_generated(const std::string& path, const std::string& text, bool force);

struct Cleaning {
  Strings removable;
  Strings edited;   // Generated, and then changed.
  Strings foreign;  // Not kpack's.
};

Cleaning survey_generated(const std::string& folder);

}  // namespace kpack
