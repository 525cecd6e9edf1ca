#pragma once

#include <string>

#include "model/diagnostics.hpp"
#include "model/file_set.hpp"

namespace kpack {

// Whether a hidden file may be a credential: by its name, by words such as "token" in it, or
// because only its owner may read it.
bool is_hidden_credential(const std::string& path);

// A bundle travels, so the user is told of packed files that look like secrets.
void warn_of_secrets(const FileSet& files, const Diagnostics& diagnostics);

}  // namespace kpack
