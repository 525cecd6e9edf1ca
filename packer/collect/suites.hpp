#pragma once

#include <map>
#include <string>
#include <vector>

#include "bundle/manifest.hpp"
#include "collect/contents.hpp"
#include "collect/file_facts.hpp"
#include "collect/inputs.hpp"

namespace kpack {

// Decides which executables are tests and which are helpers, and notes the interpreters that their
// scripts need. Throws for an input that gives no test.
void choose_suites(const std::vector<Input>& tests, const Contents& contents,
                   const std::map<std::string, FileFacts>& facts, Manifest& manifest, Notes& notes);

bool has_test_name(const std::string& path);

}  // namespace kpack
