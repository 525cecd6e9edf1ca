#include "sources/test_source.hpp"

#include <algorithm>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "base/relocator.hpp"
#include "bundle/layout.hpp"

namespace kpack {
namespace {

// Returns `typed` with its folder made real. A link keeps the name by which the user knows it.
std::string locate(const std::string& typed, std::string_view flag) {
  if (!status_of(typed)) throw os_error(sformat("find {}", flag), typed.empty() ? "''" : typed);
  const std::string path = absolute_path(typed.substr(0, typed.find_last_not_of('/') + 1));
  const std::string name = name_of(path);
  if (name == "." || name == ".." || typed.find_first_not_of('/') == std::string::npos) {
    return real_path(typed);
  }
  return join_path(real_path(parent_of(path)), name);
}

// The absolute paths by which a build may know `typed`: the real path, and the path as typed.
Strings spellings_of(const std::string& typed) {
  const std::string here = Environment::inherited().get("PWD").value_or(absolute_path(""));
  const std::string whole = normal_path(typed.starts_with('/') ? typed : join_path(here, typed));
  Strings spellings{real_path(typed)};
  if (whole != spellings[0] && try_real_path(whole) == spellings[0]) spellings.push_back(whole);
  return spellings;
}

}  // namespace

void Discovery::cover(const std::string& folder) {
  if (found.top.empty()) found.top = folder;
  while (!is_within(folder, found.top)) found.top = parent_of(found.top);
}

void Discovery::add_root(Root root) {
  cover(is_folder(root.path) ? root.location : parent_of(root.location));
  if (root.spellings.empty() && root.kind != Root::Kind::imported)
    root.spellings = spellings_of(root.path);
  found.roots.push_back(std::move(root));
}

void Discovery::add_project(const std::string& build, const std::string& source, const Root& tree,
                            const std::string& name, const std::string& version) {
  const auto add = [&](Root::Kind kind, const std::string& folder) {
    Root root = tree;
    root.kind = kind;
    root.path = root.location = folder;
    std::erase_if(root.spellings,
                  [&](const auto& spelling) { return real_path(spelling) != folder; });
    root.has_sources = folder == source;
    add_root(std::move(root));
  };
  add(Root::Kind::build_tree, build);
  if (source.empty()) return;
  if (source != build) add(Root::Kind::source_tree, source);
  if (!project_folder.empty()) return;
  project_folder = source;
  found.name = name;
  found.version = version;
}

void Discovery::note_programs(const std::string& build, const std::string& program,
                              const Strings& arguments) {
  if (is_within(program, build)) declared_programs.insert(program);
  // A wrapper or a shell has the real program among its arguments.
  for (auto& path : paths_below(build, join(arguments, " ")))
    declared_programs.insert(std::move(path));
}

void Discovery::add_tests_root(const std::string& typed, bool has_only_tests) {
  add_root({Root::Kind::tests, typed, locate(typed, "--tests"), {}, {}, has_only_tests});
}

void Discovery::add_data_root(const std::string& argument) {
  const auto colon = status_of(argument) ? std::string::npos : argument.rfind(':');
  const std::string typed = argument.substr(0, colon);
  Root root{Root::Kind::data, typed, locate(typed, "--data"), {}, spellings_of(typed)};
  if (colon != std::string::npos) {
    const std::string place = argument.substr(colon + 1);
    root.fixed_place = BundlePath(layout::root) / place;
    if (place.empty() || place.starts_with('/') || !is_within(root.fixed_place, layout::root) ||
        normal_path(place).starts_with("../")) {
      throw usage_error(
          sformat("in --data {}, the destination is not inside the run's tree", argument),
          "give a path relative to KPACK_ROOT, with no .. in it, or . for the top");
    }
    if (!is_folder(typed) && (place.ends_with('/') || name_of(place) == "."))
      root.fixed_place = root.fixed_place / name_of(root.location);
  }
  found.roots.push_back(std::move(root));
}

void Discovery::add_kernels_root(const std::string& typed) {
  const std::string location = locate(typed, "--kernels");
  found.roots.push_back({Root::Kind::kernels, typed, location,
                         BundlePath(layout::kernels) / (is_folder(typed) ? "" : name_of(location)),
                         spellings_of(typed)});
}

std::string Discovery::runs_unbuilt(const std::string& folder) const {
  for (const auto& source : sources) {
    if (std::string name = source->runs_unbuilt(folder); !name.empty()) return name;
  }
  return {};
}

std::string Discovery::location_of(const std::string& entry) const {
  return normal_path(join_path(preview_top, relative_path(entry, layout::root)));
}

bool has_built_tests(const std::string& folder) {
  const ElfFiles elf_files;
  return std::ranges::any_of(plain_files_below(folder), [&](const std::string& path) {
    if ((status_of(path)->st_mode & 0111U) == 0) return false;
    const FileInfo info = examine_file(real_path(path), false, elf_files);
    return info.kind == EntryKind::program ||
           (info.can_run() && matches_any({"test*", "*_test", "*_test.*"}, name_of(path))) ||
           cpu_of_program(path) != nullptr;
  });
}

}  // namespace kpack
