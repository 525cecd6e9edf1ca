#include "prepare/python_setup.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/path.hpp"
#include "bundle/layout.hpp"
#include "cache/compile_cache.hpp"

namespace kpack {
namespace {

// Replaces the file, since it may be a hard link into the cache, which must not change.
template <typename Change>
void rewrite(const std::string& path, const Change& change) {
  const Fd original = Fd::open(path);
  const std::string text = change(original.read_at(0, original.size()));
  remove_tree(path);
  Fd copy = Fd::open(path, O_WRONLY | O_CREAT | O_EXCL);
  copy.write(text);
  copy.set_mode(original.status().st_mode & 0777U);
  copy.set_modified(modified_at(original.status()));
  copy.close();
}

// Returns `script` with `python` on its #! line. Options after the interpreter's name are kept.
std::string with_interpreter(const std::string& script, const std::string& python) {
  const std::size_t line_end = std::min(script.find('\n'), script.size());
  const std::size_t name = script.rfind("python", line_end);
  return "#!" + python + script.substr(std::min(script.find_first_of(" \t", name), line_end));
}

void add_to_path(const PythonFacts& python, const std::string& folder, Environment& environment) {
  const std::string path = environment.get("PATH").value_or("/usr/bin:/bin");
  if (python.is_first_on_path) {
    environment.set("PATH", folder + ":" + path);
  } else if (python.scripts_on_path) {
    environment.set("PATH", path + ":" + folder);
  }
}

// The caller may choose where a cache lies, but two bundles must still not share it.
void choose_compile_caches(const Bundle& bundle, const Workspace& workspace,
                           Environment& environment) {
  const std::string folder =
      open_compile_cache(workspace.cache(), workspace.library_tree(), bundle.id());
  make_link(folder, workspace.path_of(layout::compile_cache));
  for (const auto& name : bundle.manifest().python.cache_variables) {
    if (bundle.manifest().environment.contains(name)) continue;
    const auto chosen = environment.get(name);
    environment.set(name, chosen ? join_path(absolute_path(*chosen), "kpack-" + bundle.id())
                                 : join_path(folder, lower_case(name)));
  }
}

// The target's ld.so loads the tests' extension modules, and knows no old path. The host's own copy
// of a system library wins, since the host's programs inherit the variable too.
void offer_extension_libraries(const Workspace& workspace, const Host& host,
                               const std::string& plain_path, Environment& environment) {
  const std::string folder = workspace.path_of(layout::extension_libraries);
  for (const auto& name : try_list_folder(folder)) {
    const std::string link = join_path(folder, name);
    if (is_within(read_link(link).value_or(""), workspace.library_tree()) &&
        find_host_library(name, host))
      remove_tree(link);
  }
  if (try_list_folder(folder).empty()) return;
  const auto before = environment.get("LD_LIBRARY_PATH");
  environment.set("LD_LIBRARY_PATH", (before ? *before + ":" : "") +
                                         join_path(plain_path, layout::extension_libraries));
}

}  // namespace

void set_up_python(const Bundle& bundle, const Workspace& workspace, const Host& host,
                   const std::string& plain_path, Environment& environment) {
  const PythonFacts& python = bundle.manifest().python;
  if (python.version.empty()) return;
  const std::string interpreter = join_path(plain_path, layout::interpreter);
  for (const auto& entry : python.scripts) {
    rewrite(workspace.path_of(entry),
            [&](const auto& text) { return with_interpreter(text, interpreter); });
  }
  add_to_path(python, parent_of(interpreter), environment);
  choose_compile_caches(bundle, workspace, environment);
  offer_extension_libraries(workspace, host, plain_path, environment);
}

}  // namespace kpack
