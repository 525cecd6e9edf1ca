#pragma once

#include <cstdint>
#include <string>

#include "model/diagnostics.hpp"
#include "model/file_set.hpp"

namespace kpack {

// Whether the file at `path`, of `size` bytes, has the name of a credential or holds a private key.
bool looks_secret(const std::string& path, std::uint64_t size);

// A bundle travels, so the user is told of packed files that look like secrets.
void warn_of_secrets(const FileSet& files, const Diagnostics& diagnostics);

}  // namespace kpack
