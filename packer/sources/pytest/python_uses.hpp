// Tells, without running Python, what has to do with it.
#pragma once

#include <string>

#include "bundle/manifest.hpp"
#include "model/file_info.hpp"

namespace kpack {

// By its name: python, python3 or python3.12.
bool is_python(const std::string& program);
// Whether its #! line names such a one.
bool is_python_script(const FileInfo& facts);
// Those that pytest takes for its own, unless it is told otherwise.
bool has_pytest_name(const std::string& path);
bool holds_pytest_files(const std::string& folder);
// A virtual environment, or a cache of Python's or of its tools'.
bool is_python_clutter(const std::string& folder);

// The folder or file that a pytest suite was made of.
std::string entry_of_pytest(const Suite& suite);

}  // namespace kpack
