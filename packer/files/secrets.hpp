#pragma once

#include <string>

#include "model/diagnostics.hpp"
#include "model/file_set.hpp"

namespace kpack {

// Whether the file at `path` may be a credential, by its name or its content. For a hidden file,
// words such as "token" in it suffice, and so does a mode that lets only its owner read it.
bool is_credential(const std::string& path, bool is_hidden);

// A bundle travels, so the user is told of packed files that look like secrets.
void warn_of_secrets(const FileSet& files, const Diagnostics& diagnostics);

}  // namespace kpack
