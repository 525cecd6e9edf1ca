#pragma once

#include "collect/contents.hpp"
#include "collect/pack_options.hpp"

namespace kpack {

// A bundle travels, so its packer is told of the user's own files that look like secrets.
void warn_of_secrets(const Contents& contents, Notes& notes);

}  // namespace kpack
