#include "files/toolkits.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "bundle/layout.hpp"
#include "files/mirror.hpp"
#include "files/wrappers.hpp"
#include "gpu/known_libraries.hpp"
#include "process/spawn.hpp"

namespace kpack {
namespace {

// A distribution's packages spread the toolkit over /usr, where it cannot be told from the rest.
bool is_installation(const std::string& folder, const CompilerKit& kit) {
  return is_file(join_path(folder, kit.marker)) && !is_shared_folder(real_path(folder));
}

std::string installation_of(const std::string& compiler) {
  return parent_of(parent_of(real_path(compiler)));
}

std::optional<std::string> find_installation(const VendorPacking& vendor, const Sources& sources) {
  const Environment environment = Environment::inherited();
  const CompilerKit& kit = vendor.kit;
  Strings folders = paths_matching(sources.python_prefix, vendor.cpu_prefixes + "/*");  // conda's.
  for (const auto& name : kit.variables) {
    if (const auto folder = environment.get(name)) folders.push_back(*folder);
  }
  if (const auto compiler = find_program(kit.compiler, environment))
    folders.push_back(installation_of(*compiler));
  folders.push_back(kit.usual_folder);
  const auto found =
      std::ranges::find_if(folders, [&](const auto& each) { return is_installation(each, kit); });
  return found != folders.end() ? std::optional(real_path(*found)) : std::nullopt;
}

// The variables lead the tests to the packed files, and past any toolkit of the target's.
void add_run_time_files(const std::string& folder, const CompilerKit& kit, Mirror& mirror,
                        FileSet& files) {
  mirror.add_matches(folder, kit.run_time_files);
  files.old_paths[layout::system_alias] = layout::system;
  for (const auto& name : kit.variables)
    files.variables.emplace(name, layout::system_alias + folder);
}

// A wheel's copy of a library wins in place, so the installation's is not needed then.
void add_other_libraries(const std::string& folder, const Options& options, const Sources& sources,
                         Mirror& mirror) {
  std::set<std::string> in_wheels;
  for (const auto& [entry, file] : sources.python_files.info) in_wheels.insert(library_stem(entry));
  const Strings left_to_host = host_library_globs(options);
  for (const auto& path : paths_matching(folder, "lib*/lib*.so*")) {
    if (toolkit_library(name_of(path)) != nullptr && !in_wheels.contains(library_stem(path)) &&
        !matches_any(left_to_host, name_of(real_path(path))))
      mirror.add(path);
  }
}

}  // namespace

void add_toolkits_for_python(const Options& options, const Sources& sources, FileSet& files) {
  if (!sources.python.is_embedded() || options.flavour == "lean") return;
  const auto has_any = [&](const Strings& globs) {
    return std::ranges::any_of(sources.python.distributions, [&](const auto& text) {
      return matches_any(globs, text.substr(0, text.find(' ')));
    });
  };
  const auto is_imported = [&](const auto& module) { return sources.imports.contains(module); };
  for (const VendorPacking& vendor : vendor_packings()) {
    const CompilerKit& kit = vendor.kit;
    if (!has_any(kit.run_time_users) && std::ranges::none_of(kit.run_time_modules, is_imported))
      continue;
    const auto folder = find_installation(vendor, sources);
    if (!folder) continue;
    Mirror mirror(*sources.elf_files, Mirror::Libraries::for_python, files);
    add_run_time_files(*folder, kit, mirror, files);
    if (has_any(kit.library_users)) add_other_libraries(*folder, options, sources, mirror);
  }
}

bool add_toolkit_compiler(const std::string& path, const Sources& sources, FileSet& files) {
  const auto& vendors = vendor_packings();
  const auto vendor =
      std::ranges::find(vendors, name_of(path), [](const auto& each) { return each.kit.compiler; });
  if (vendor == vendors.end()) return false;
  const CompilerKit& kit = vendor->kit;
  const std::string compiler = real_compiler(path, kit.dry_run, *sources.elf_files);
  const std::string folder = installation_of(compiler);
  if (!is_installation(folder, kit)) {
    throw Error(
        sformat("--tool {} is not in a toolkit's folder of its own, with {}", path, kit.marker),
        sformat("name the {} of an installation such as {}", kit.compiler, kit.usual_folder));
  }
  Mirror mirror(*sources.elf_files, Mirror::Libraries::for_python, files);
  add_run_time_files(folder, kit, mirror, files);
  mirror.add_matches(folder, kit.compiler_files);

  // The compiler finds its settings beside the path by which it is started.
  const BundlePath script = BundlePath(layout::tools_on_path) / kit.compiler;
  files.add_text(script,
                 sformat("#!/bin/sh\nexec {} \"$@\"\n",
                         shell_quote(layout::system_alias + real_path(compiler))),
                 {Reason::tool}, 0755);
  for (const auto& spelling : {path, compiler}) files.old_paths[normal_path(spelling)] = script;
  return true;
}

}  // namespace kpack
