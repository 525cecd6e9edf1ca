// What a bundle's command line means to its pytest suites.
#pragma once

#include <string>

#include "bundle/manifest.hpp"
#include "options.hpp"

namespace kpack {

bool is_pytest(const Suite& suite);

// A node id may be typed from the suite's own folder, or from one above KPACK_ROOT. This gives it
// from KPACK_ROOT, and leaves any other id as it is.
std::string usual_id(const std::string& typed, const Manifest& manifest);
// Whether a word that follows one of pytest's options is an id, and not that option's value.
bool names_tests(const std::string& word, const Manifest& manifest);

// Our own flags that pytest must know of, and those that are not ours.
Strings arguments_for_pytest(const Suite& suite, const LauncherOptions& options);

}  // namespace kpack
