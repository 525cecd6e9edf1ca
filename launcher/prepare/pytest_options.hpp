// What a bundle's command line means to its pytest suites.
#pragma once

#include <string>

#include "bundle/manifest.hpp"
#include "prepare/launcher_options.hpp"

namespace kpack {

bool is_pytest(const Suite& suite);

// A node id may be typed from the suite's own folder, or from the one above KPACK_ROOT. This gives
// it from KPACK_ROOT, and leaves any other id as it is.
std::string usual_id(const std::string& typed, const Manifest& manifest);
// As "tests/" or "." does, where that folder became KPACK_ROOT.
bool names_everything(const std::string& typed, const Manifest& manifest);
// Whether a word that follows one of pytest's options is an id, and not that option's value.
bool names_tests(const std::string& word, const Manifest& manifest);

// Throws Fault::usage for one of pytest's flags that only shows something.
void refuse_if_no_run(const std::string& flag);

// Our own flags that pytest must know of, and those that are not ours.
Strings arguments_for_pytest(const Suite& suite, const Manifest& manifest,
                             const LauncherOptions& options, const std::string& root);
// From KPACK_ROOT. Without any, all. Importing the others would take time, and may even crash.
Strings paths_to_collect(const Suite& suite, const LauncherOptions& options);

}  // namespace kpack
