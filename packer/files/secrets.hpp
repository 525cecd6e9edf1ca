#pragma once

#include "model/file_set.hpp"
#include "sources/pack_options.hpp"

namespace kpack {

// A bundle travels, so its packer is told of the user's own files that look like secrets.
void warn_of_secrets(const FileSet& contents, Notes& notes);

}  // namespace kpack
