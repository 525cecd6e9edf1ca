#pragma once

#include "libraries/resolver.hpp"

namespace kpack {

// For --python host: adds the libraries that the extension modules among the tests need, with a
// link to each in layout::extension_libraries.
//
// The target's Python brings its own glibc and libstdc++, and its packages, such as a vendor's
// PyTorch, bring their own libraries and the GPU toolkit's. So none of those is packed.
void add_extension_libraries(Resolution& shared);

}  // namespace kpack
