// The folders at the top of a payload. docs/format.md describes the whole file.
#pragma once

#include <string_view>

#include "base/path.hpp"

namespace kpack::layout {

// These paths are created afresh for each run.
constexpr const char* root = "root";        // KPACK_ROOT: the tests and their data.
constexpr const char* kernels = "kernels";  // KPACK_KERNEL_DIR.
// Programs that test commands name, each below its path on the build machine.
constexpr const char* tools = "tools";
constexpr const char* probe = "kpack-probe";  // kpack's program that queries the GPU driver.
// The Python interpreter, with the links that make this folder an installation prefix.
constexpr const char* python = "python";

// Links to the programs of --tool. This folder comes first on the tests' PATH.
constexpr const char* tools_on_path = "tools/on-path";
constexpr const char* symbolizer = "tools/for-sanitizers/llvm-symbolizer";
// The folders above the packed paths, and placeholders for what lay beside them, each below its
// path on the build machine. A run makes this folder, and no bundle has it.
constexpr const char* above = "above";

// The packed Python, and the console scripts of its environment.
constexpr const char* python_programs = "python/bin";
constexpr const char* interpreter = "python/bin/python3";
constexpr const char* python_starter = "python/kpack";
// Has a placeholder for each installed distribution or module that is not packed.
constexpr const char* left_out_modules = "python/modules";
// Links to the libraries that the tests' extension modules need, for the target's Python.
constexpr const char* extension_libraries = "python/for-extensions";
// A link to the folder in which this bundle's runs keep what they compile. A run makes it.
constexpr const char* compile_cache = "python/compiled";

// These paths are read-only, and shared between runs.
constexpr const char* system = "system";    // Libraries, each below its path on the build machine.
constexpr const char* locales = "locales";  // A folder for each locale.
constexpr const char* loader = "loader";    // kpack's Python code, and the next five files.

constexpr const char* shim = "loader/shim";
constexpr const char* audit_module = "loader/audit.so";
constexpr const char* preload = "loader/preload.so";
constexpr const char* redirector = "loader/redirect.so";
constexpr const char* starter = "loader/starter";

// The old path of the packed time zones.
constexpr const char* time_zones = "/usr/share/zoneinfo";

// Paths at which the tests see python/ and system/. They are the same in every run, because a
// compile cache is keyed by the paths in the compiler's command.
constexpr const char* python_alias = "/kpack-python";
constexpr const char* system_alias = "/kpack-system";

// Licences are for people to read. A run does not unpack them.
constexpr const char* licences = "licences";
constexpr const char* notices = "licences/kpack-notices.txt";

inline bool is_per_run(std::string_view path) {
  if (is_within(path, system)) return false;  // A shortcut for nearly all of a large bundle.
  return is_within(path, root) || is_within(path, kernels) || is_within(path, tools) ||
         is_within(path, python) || path == probe || is_within(path, above);
}

// Whether the entry `path` is among the tests, their data and their kernels.
inline bool is_the_users(std::string_view path) {
  return is_within(path, root) || is_within(path, kernels);
}

// Returns whether `path` is the real Python executable, to which the link `interpreter` leads.
inline bool is_interpreter(std::string_view path) {
  return path.starts_with("python/base/bin/");
}

inline bool is_python_program(std::string_view path) {
  return parent_of(path) == python_programs;
}

// Returns `path` without its top folder. For a suite's program, the result is the suite's id.
inline std::string inner_path(std::string_view path) {
  return std::string(path.substr(path.find('/') + 1));
}

// Returns the name by which messages refer to the entry `path`.
inline std::string short_name(std::string_view path) {
  return is_per_run(path) ? inner_path(path) : name_of(path);
}

}  // namespace kpack::layout
