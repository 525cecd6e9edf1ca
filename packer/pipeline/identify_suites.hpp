#pragma once

#include <map>
#include <string>
#include <vector>

#include "bundle/manifest.hpp"
#include "model/file_info.hpp"
#include "model/file_set.hpp"
#include "sources/inputs.hpp"

namespace kpack {

// Decides which executables are tests and which are helpers, and notes the interpreters that their
// scripts need. Throws for an input that gives no test.
void choose_suites(const std::vector<Input>& tests, const FileSet& contents,
                   const std::map<std::string, FileInfo>& facts, Manifest& manifest, Notes& notes);

bool has_test_name(const std::string& path);

}  // namespace kpack
