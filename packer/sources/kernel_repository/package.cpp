#include "sources/kernel_repository/package.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "sources/kernel_repository/texts.hpp"

namespace kpack {
namespace {

using nlohmann::json;

// `modified` is in nanoseconds. It comes from an input, so that packing again gives the same bytes.
void write_file(const std::string& path, std::string_view bytes, std::int64_t modified) {
  make_folders(parent_of(path));
  const Fd file = Fd::open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
  file.write(bytes);
  file.set_modified(modified);
}

void copy_file(const std::string& from, const std::string& to) {
  const Fd source = Fd::open(from);
  write_file(to, MappedFile(source).bytes(), modified_at(source.status()));
}

// Adds the paths of the files below `folder` to `files`. `above` has the real paths of the folders
// that led there, since a link may lead back to one.
void list_files(const std::string& folder, Strings above, Strings& files) {
  if (contains(above, real_path(folder))) return;
  above.push_back(real_path(folder));
  for (const auto& name : list_folder(folder)) {
    const std::string path = join_path(folder, name);
    if (is_file(path)) files.push_back(path);
    if (is_folder(path) && !contains(Strings{"__pycache__", ".git", "kpack-build"}, name))
      list_files(path, above, files);
  }
}

void copy_sources(const BuildFile& file, const std::string& package, const Logger& say) {
  const std::string source = normal_path(join_path(file.folder, file.package_folder.text));
  Strings suffixes = file.package_suffixes;
  suffixes.insert(suffixes.end(), {"py", "pyi"});
  Strings files;
  Strings left_out;
  list_files(source, {}, files);
  for (const auto& path : files) {
    const std::string inner = relative_path(path, source);
    const auto has = [&](const auto& suffix) { return path.ends_with("." + suffix); };
    if (std::ranges::any_of(suffixes, has)) {
      copy_file(path, join_path(package, inner));
    } else if (file.format >
               0) {  // In format 0, the binding's sources lie in the package's folder.
      left_out.push_back(inner);
    }
  }
  if (!left_out.empty()) {
    say(sformat("the package {} goes without {}, for which pyext in {} has no suffix", file.package,
                some_of(left_out, 4), file.path));
  }
}

// Both names are identifiers, and so need no quoting.
std::string ops_module(const BuiltExtension& extension) {
  return sformat(R"("""Written by kpack. Gives the kernel its operators, and their namespace."""

import torch
{}
_NAMESPACE = "{}"
ops = getattr(torch.ops, _NAMESPACE)


def add_op_namespace_prefix(op_name):
    return _NAMESPACE + "::" + op_name
)",
                 extension.path.empty() ? "" : sformat("\nfrom . import {}\n", extension.module),
                 extension.module);
}

// The `kernels` library reads this description before it imports the package.
json metadata_of(const BuildFile& file, const BuiltExtension& extension, const Logger& warn) {
  json metadata{{"name", lower_case(replace_all(file.name, "_", "-"))},
                {"id", extension.module},
                {"version", file.version},
                {"license", file.licence},
                {"python-depends", json::array()},
                {"kernel-depends", json::array()},
                {"backend", {{"type", extension.backend.empty() ? "cpu" : extension.backend}}}};
  for (const auto& [backend, wanted] : file.requirements) {
    if (!backend.empty() && backend != extension.backend) continue;
    for (const auto& name : wanted.python_packages) metadata["python-depends"].push_back(name);
    for (const HubKernel& kernel : wanted.kernels) {
      metadata["kernel-depends"].push_back(
          kernel.version ? json{{"repo-id", kernel.id}, {"version", *kernel.version}}
                         : json{{"repo-id", kernel.id}, {"revision", kernel.revision}});
      warn(
          sformat("{} depends on the kernel {}, which is not packed: the target must reach the "
                  "Hub, or name a copy in LOCAL_KERNELS",
                  file.name, kernel.id));
    }
  }
  return metadata;
}

std::string text_of(const json& value) {
  return value.dump(2, ' ', false, json::error_handler_t::replace) + "\n";
}

}  // namespace

void lay_out_package(const BuildFile& file, const BuiltExtension& extension,
                     const std::string& folder, const Diagnostics& diagnostics) {
  remove_tree(folder);
  if (link_status_of(folder))
    throw Error("cannot remove all of " + shown_path(folder), "see who owns it");
  const std::string package = join_path(folder, file.package);
  copy_sources(file, package, diagnostics.say);
  if (!extension.path.empty())
    copy_file(extension.path, join_path(package, name_of(extension.path)));

  const std::int64_t modified =
      modified_at(Fd::open(join_path(file.folder, build_file_name)).status());
  const std::string plugin = join_path(folder, built_kernel_plugin);
  write_file(package + "/_ops.py", ops_module(extension), modified);
  write_file(package + "/metadata.json", text_of(metadata_of(file, extension, diagnostics.warn)),
             modified);
  write_file(plugin + ".py", texts::built_kernel_plugin, modified);
  write_file(plugin + ".json", text_of({{"package", file.package}, {"repository", file.folder}}),
             modified);
}

}  // namespace kpack
