// The folders at the top of a payload. docs/format.md describes the whole file.
#pragma once

#include <string_view>

#include "base/path.hpp"

namespace kpack::layout {

// Made afresh for each run.
constexpr const char* root = "root";        // KPACK_ROOT: the tests and their data.
constexpr const char* kernels = "kernels";  // KPACK_KERNEL_DIR.
constexpr const char* tools = "tools";      // Programs that commands name, each below its old path.
constexpr const char* probe = "kpack-probe";  // A program of ours, which asks the driver.
constexpr const char* python = "python";      // The interpreter, and links that make it a prefix.

constexpr const char* interpreter = "python/bin/python3";
constexpr const char* python_starter = "python/kpack";

// Read-only, and shared between runs.
constexpr const char* system = "system";    // Libraries, each below its path on the build machine.
constexpr const char* locales = "locales";  // A folder for each locale.
constexpr const char* loader = "loader";    // Our own Python code, and the four files that follow.

constexpr const char* shim = "loader/shim";
constexpr const char* audit_module = "loader/audit.so";
constexpr const char* preload = "loader/preload.so";
constexpr const char* redirector = "loader/redirect.so";

// Only for people. A run does not unpack it.
constexpr const char* licences = "licences";
constexpr const char* notices = "licences/kpack-notices.txt";

inline bool is_per_run(std::string_view path) {
  return is_within(path, root) || is_within(path, kernels) || is_within(path, tools) ||
         is_within(path, python) || path == probe;
}

// The file that the link above leads to.
inline bool is_interpreter(std::string_view path) {
  return path.starts_with("python/base/bin/");
}

// Without its top folder. For a suite, that is its id.
inline std::string inner_path(std::string_view path) {
  return std::string(path.substr(path.find('/') + 1));
}

// For messages.
inline std::string short_name(std::string_view path) {
  return is_per_run(path) ? inner_path(path) : name_of(path);
}

}  // namespace kpack::layout
