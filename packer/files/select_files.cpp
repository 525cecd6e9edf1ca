#include "files/select_files.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/relocator.hpp"
#include "bundle/layout.hpp"
#include "files/secrets.hpp"
#include "files/walker.hpp"

namespace kpack {
namespace {

Reason reason_for(const Root& root) {
  if (root.kind == Root::Kind::tests) return Reason::tests;
  if (root.kind == Root::Kind::data) return Reason::data;
  return root.kind == Root::Kind::kernels ? Reason::kernels : Reason::project;
}

// The first root that names a file gives its reason, and roots are sorted by kind.
void walk_roots(const Sources& sources, Root::Kind last_kind, Walker& walker,
                const FileSet& files) {
  std::vector<const Root*> inner;
  for (const Root& root : sources.roots) {
    const auto holds_it = [&](const Root& other) {
      return other.kind == Root::Kind::tests && is_within(root.location, other.location);
    };
    if (root.kind == Root::Kind::tests && std::any_of(sources.roots.data(), &root, holds_it)) {
      inner.push_back(&root);
    } else if (root.kind <= last_kind) {
      walker.add(root, sources.place_of(root), reason_for(root));
    }
  }
  walker.finish();
  // A --tests path is packed even if the walk of a folder above it left it out.
  for (const Root* root : inner) {
    if (files.find(sources.place_of(*root)) == nullptr)
      walker.add(*root, sources.place_of(*root), Reason::tests);
  }
  walker.finish();
}

bool any_script_names(const std::string& path, const FileSet& files) {
  return std::ranges::any_of(files.items(), [&](const auto& named) {
    const auto& [entry, source] = named.second;
    return entry.kind == EntryKind::data && entry.reason == Reason::project &&
           has_script_name(source.path) && !paths_below(path, read_file(source.path)).empty();
  });
}

void add_shared_folder(const std::string& folder, const std::string& cause, FileSet& files) {
  for (const auto& path : paths_matching(folder, "*")) {
    if (is_file(path)) files.add_system_file(path, EntryKind::data, {Reason::tool, cause});
    if (is_folder(path) && !read_link(path)) add_shared_folder(path, cause, files);
  }
}

void add_tool(const Tool& tool, Walker& walker, FileSet& files) {
  if (!tool.only_if_named.empty() && !any_script_names(tool.only_if_named, files)) return;
  if (files.find(tool.entry) == nullptr)
    walker.add({Root::Kind::data, tool.path}, tool.entry, Reason::tool);
  // A tool's data has many files, so it lies among the libraries, which runs share.
  for (const auto& folder : tool.folders) {
    const BundlePath place(layout::tools + folder);
    if (files.find(place) != nullptr) continue;
    files.add_link(place, relative_path(layout::system + real_path(folder), parent_of(place)),
                   {Reason::tool, tool.entry});
    add_shared_folder(real_path(folder), tool.entry, files);
  }
}

// A build system makes a test's working folder if it is not there.
void add_working_folders(const Sources& sources, FileSet& files) {
  const PathMap paths = sources.known_paths();
  for (const TestSpec& test : sources.tests) {
    const BundlePath folder(paths.entry_for(test.suite.setup.folder));
    if (!test.suite.setup.disabled && !folder.empty() && files.find(folder) == nullptr)
      files.add_folder(folder);
  }
}

void add_python(const FileSet& python, FileSet& files) {
  for (const auto& [path, item] : python.items()) {
    // Bytecode lies in FOLDER/__pycache__, and comes only if FOLDER does.
    const bool is_stray = is_within(path, layout::root) && item.source.path.empty() &&
                          files.find(parent_of(parent_of(path))) == nullptr;
    if (item.entry.kind != EntryKind::folder && !is_stray) files.add(item);
  }
  files.info.insert(python.info.begin(), python.info.end());
}

}  // namespace

FileSet select_files(const Options& options, const Sources& sources,
                     const Diagnostics& diagnostics) {
  FileSet files;
  files.add_folder(BundlePath(layout::kernels));
  Walker walker(options, sources, diagnostics, files);
  walk_roots(sources, Root::Kind::imported, walker, files);
  for (const Tool& tool : sources.tools) add_tool(tool, walker, files);
  add_working_folders(sources, files);
  add_python(sources.python_files, files);

  // One root may bring what another left out, as --data does. Bytecode is made anew, and whether a
  // run in place has left any should not change the bundle.
  std::erase_if(files.omissions, [&](const auto& omission) {
    const Item* item = files.find(omission.first);
    return (item != nullptr && item->entry.reason != Reason::folder) ||
           name_of(omission.first) == "__pycache__";
  });
  for (const auto& pattern : options.excludes) {
    if (walker.used_excludes().contains(pattern)) continue;
    diagnostics.warn(
        sformat("--exclude {} matches no file among the tests, data and kernels; for a library, "
                "use --host-lib",
                shell_quote(pattern)));
  }
  warn_of_secrets(files, diagnostics);
  return files;
}

FileSet preview_files(const Options& options, const Sources& sources) {
  FileSet files;
  const Diagnostics silent;
  Walker walker(options, sources, silent, files);
  walk_roots(sources, Root::Kind::data, walker, files);
  return files;
}

}  // namespace kpack
