#include "files/select_files.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/layout.hpp"
#include "files/python_files.hpp"
#include "files/secrets.hpp"
#include "files/tools.hpp"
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

// A build system makes a test's working folder if it is not there.
void add_working_folders(const Sources& sources, FileSet& files) {
  const PathMap paths = sources.known_paths();
  for (const TestSpec& test : sources.tests) {
    const BundlePath folder(paths.entry_for(test.suite.setup.folder));
    if (!test.suite.setup.disabled && !folder.empty() && files.find(folder) == nullptr)
      files.add_folder(folder);
  }
}

}  // namespace

FileSet select_files(const Options& options, const Sources& sources,
                     const Diagnostics& diagnostics) {
  FileSet files;
  files.add_folder(BundlePath(layout::kernels));
  Walker walker(options, sources, diagnostics, files);
  walk_roots(sources, Root::Kind::imported, walker, files);
  std::set<std::string> used_excludes = walker.used_excludes();
  used_excludes.insert(sources.excluded_modules.begin(), sources.excluded_modules.end());
  add_python_files(options, sources, diagnostics.warn, used_excludes, files);
  add_tools(options, sources, diagnostics, files);
  add_working_folders(sources, files);

  // One root may bring what another left out, as --data does. Bytecode is made anew, and whether a
  // run in place has left any should not change the bundle.
  std::erase_if(files.omissions, [&](const auto& omission) {
    const Item* item = files.find(omission.first);
    return (item != nullptr && item->entry.reason != Reason::folder) ||
           name_of(omission.first) == "__pycache__";
  });
  for (const auto& pattern : options.excludes) {
    // A path outside the roots may be excluded so that it gets no placeholder.
    if (used_excludes.contains(pattern) || (pattern.starts_with('/') && status_of(pattern)))
      continue;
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
