#include "sources/pytest/python_uses.hpp"

#include "base/files.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "host/requirements.hpp"
#include "sources/cmake/build_tree.hpp"

namespace kpack {

bool is_python(const std::string& program) {
  return matches_any(
      {"python", "python3", "python3.[0-9]", "python3.[0-9][0-9]", "python3.[0-9][0-9]t"},
      name_of(program));
}

bool is_python_script(const FileInfo& facts) {
  return !facts.interpreter.empty() && is_python(interpreter_name(facts.interpreter));
}

bool has_pytest_name(const std::string& path) {
  static const Strings names{"test_*.py", "*_test.py", "conftest.py", "pytest.ini"};
  return matches_any(names, name_of(path));
}

bool holds_pytest_files(const std::string& folder) {
  return std::ranges::any_of(paths_matching(folder, "[!.]*"), [](const std::string& path) {
    if (!is_folder(path)) return has_pytest_name(path);
    return !read_link(path) && !is_build_tree(path) && !is_python_clutter(path) &&
           holds_pytest_files(path);
  });
}

bool is_python_clutter(const std::string& folder) {
  static const Strings names{"__pycache__", ".pytest_cache", ".mypy_cache",
                             ".ruff_cache", ".tox",          ".nox"};
  return contains(names, name_of(folder)) || is_file(folder + "/pyvenv.cfg") ||
         is_folder(folder + "/conda-meta");
}

std::string entry_of_pytest(const Suite& suite) {
  return suite.id == suite.framework ? layout::root : join_path(layout::root, suite.id);
}

}  // namespace kpack
