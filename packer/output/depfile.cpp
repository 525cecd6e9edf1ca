#include "output/depfile.hpp"

#include <set>
#include <span>

#include "base/files.hpp"
#include "base/path.hpp"
#include "sources/cmake/build_tree.hpp"

namespace kpack {
namespace {

std::string escaped(std::string path) {
  for (const auto& [from, to] : {std::pair{" ", "\\ "}, {"#", "\\#"}, {"$", "$$"}})
    path = replace_all(std::move(path), from, to);
  return path;
}

}  // namespace

void write_depfile(const Options& options, const Sources& sources, const Plan& plan) {
  const std::string output = normal_path(absolute_path(options.output));
  // A folder changes when a file comes or goes. The folders of a build change with every build.
  const auto tree = BuildTree::around(parent_of(output));
  std::set<std::string> inputs;
  if (!options.config_path.empty()) inputs.insert(real_path(options.config_path));
  for (const Item& item : plan.items) {
    const std::string& source = item.source.path;
    if (source.empty() || item.source.owner != nullptr ||
        source.find_first_of("\n:;|") != std::string::npos)
      continue;
    if (item.entry.is_file() ||
        !(is_within(output, source) || (tree && is_within(source, tree->folder))))
      inputs.insert(source);
    for (const Root& root : item.entry.is_file() ? std::span<const Root>() : sources.roots) {
      const std::string declarations = join_path(source, root.declarations);
      if (is_file(declarations)) inputs.insert(declarations);
    }
  }
  std::string rule = escaped(output) + ":";
  for (const auto& path : inputs) rule += " \\\n  " + escaped(path);
  AtomicFile file(options.depfile, 0666);
  file.file().write(rule + "\n");
  file.commit();
}

}  // namespace kpack
