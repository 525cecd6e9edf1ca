// init, validate, migrate, generate and clean: the commands for a kpack.toml or a kernel
// repository's build.toml, and for the files that are generated from them.
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/path.hpp"
#include "bundle/bundle.hpp"
#include "cli/commands.hpp"
#include "model/build_systems.hpp"
#include "model/file_info.hpp"
#include "options/load.hpp"
#include "report/terminal.hpp"
#include "sources/cmake/build_tree.hpp"
#include "sources/cmake/building.hpp"
#include "sources/kernel_repository/extension_project.hpp"
#include "sources/loose/loose_sources.hpp"

namespace kpack {
namespace {

std::string toml_quote(const std::string& text) {
  return "\"" + printable(replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"")) + "\"";
}

std::string first_folder(const Strings& names) {
  const auto found = std::ranges::find_if(names, is_folder);
  return found != names.end() ? *found : "";
}

// The path that a new kpack.toml gives for `tests`.
std::string tests_found_here() {
  std::string folder = first_folder({"tests", "test", "testing"});
  if (is_file("CMakeLists.txt") && !is_kernel_repository("."))
    return is_file(join_path(folder, "CMakeLists.txt")) && !folder.empty() ? folder : ".";
  if ((is_file("meson.build") || is_file("Makefile.am")) && !is_file("pyproject.toml")) return ".";
  if (!folder.empty()) return folder;
  if (build_system_at("build") != nullptr) return "build";
  if (!find_loose_tests(absolute_path("")).empty()) return ".";
  throw Error(
      "found no tests here: no CMakeLists.txt, meson.build, Makefile.am, tests folder, build tree "
      "or test source",
      "run it at the top of a project");
}

// The lines of kpack.toml for the files in ./kernels. Sources get a [[kernel]] each, unless there
// is a CMake project, which builds them itself.
std::string kernels_found_here() {
  if (!is_folder("kernels") || is_kernel_repository(".")) return {};
  std::string text;
  for (const auto& name : list_folder("kernels")) {
    const std::string backend = backend_for({name});
    if (backend == cpu_backend || is_file("CMakeLists.txt")) continue;
    std::string stem = name.substr(0, name.rfind('.'));
    for (char& c : stem) c = std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' ? c : '_';
    text += sformat("\n[[kernel]]\nname = \"{}\"\nsources = [{}]\nbackend = \"{}\"\n", stem,
                    toml_quote("kernels/" + name), backend);
  }
  const auto is_built = [](const auto& name) {
    return has_device_code_name(name) || name.ends_with(".cl");
  };
  const bool has_built = std::ranges::any_of(list_folder("kernels"), is_built);
  return (has_built ? "kernels = [\"kernels\"]\n" : "") + text;
}

// Like load_options(), for a command that is pointless without a kpack.toml.
Options load_required(Options flags) {
  if (flags.config_path.empty() && !is_file(config_name)) {
    throw Error(sformat("there is no {} here", config_name),
                "write one with kpack init, or name one with --config");
  }
  return load_options(std::move(flags));
}

// The kernel repositories that hold the project's folder or its tests.
std::set<std::string> repositories_of(const Options& options) {
  std::set<std::string> folders;
  Strings paths = options.tests;
  paths.push_back(
      parent_of(absolute_path(options.config_path.empty() ? config_name : options.config_path)));
  for (const auto& path : paths) {
    if (const auto folder = kernel_repository_around(path)) folders.insert(*folder);
  }
  // With no kpack.toml, a build.toml is meant even if it is too broken to be recognized.
  if (options.config_path.empty() && is_file(build_file_name)) folders = {real_path(".")};
  return folders;
}

// Like load_required(), for a command to which a build.toml is enough.
Options load_either(const Options& flags) {
  const Options options = load_options(flags);
  return repositories_of(options).empty() ? load_required(flags) : options;
}

void validate_repository(const std::string& folder) {
  const BuildFile file = read_build_file(folder);
  check_files(file);
  print_line(sformat("{} is valid: {}, in format {}", file.path, file.name, file.format));
  if (file.obstacle) print_warning(file.obstacle->problem);
}

void print_generated(const std::string& path) {
  const std::string folder = shown_path(path);
  print_line(
      sformat("wrote {}/CMakeLists.txt; kpack bundle builds it, and so does cmake -S {} -B DIR",
              folder, shell_quote(folder)));
}

}  // namespace

void init_command(const Options& flags) {
  if (link_status_of(config_name) && !flags.force) {
    throw Error(sformat("{} is there already", config_name), "replace it with --force");
  }
  const std::string tests = tests_found_here();
  const auto trees = build_trees_of(real_path("."));
  const std::string name =
      trees.empty() ? name_of(real_path(".")) : trees.front().value("CMAKE_PROJECT_NAME");
  AtomicFile file(config_name, 0666);
  file.file().write(sformat(R"(format = {}
name = {}
tests = [{}]
{}
# [[suite]]
# match = "multi_gpu*"
# gpus = 2
# timeout = 600

# [profile.smoke]
# run = ["-m", "smoke"]
)",
                            config_format, toml_quote(name), toml_quote(tests),
                            kernels_found_here()));
  file.commit();
  print_line(sformat("wrote {}, for the tests in {}; kpack bundle packs them", config_name, tests));
}

void validate_command(const Options& flags) {
  const Options options = load_either(flags);
  Strings profiles{""};
  for (const auto& profile : options.config.profiles) profiles.push_back(profile.first);
  for (const auto& profile : profiles) {
    Options each = flags;
    each.profile = profile;
    check_paths(load_options(each));
  }
  if (!options.config_path.empty()) print_line(sformat("{} is valid", options.config_path));
  for (const auto& folder : repositories_of(options)) validate_repository(folder);
}

// There is only one format so far. A migration must edit the file's text, to keep its comments.
void migrate_command(const Options& flags) {
  print_line(sformat("{} is in format {}, which is the current one; nothing is needed",
                     load_required(flags).config_path, config_format));
}

void generate_command(const Options& flags) {
  const Options options = load_either(flags);
  const Diagnostics diagnostics{[](const auto& line) { print_line(line); }, print_warning};
  const std::set<std::string> repositories = repositories_of(options);
  const bool declares_sources = !options.config.kernels.empty() ||
                                std::ranges::any_of(options.config.suites, [](const auto& suite) {
                                  return !suite.sources.empty();
                                });
  if (declares_sources || repositories.empty())
    print_generated(generate_declared(options, diagnostics.say));
  ProjectBuilder builder(options, diagnostics);
  for (const auto& folder : repositories) {
    const BuildFile file = read_build_file(folder);
    check_can_build(file, options);
    if (file.is_universal) {
      print_line(sformat("{} is a universal kernel, which needs no CMake project", file.name));
    } else {
      print_generated(generate_extension(file, options, diagnostics, builder).folder);
    }
  }
}

void clean_command(const Options& flags) {
  const Options options = load_options(flags);
  const std::string top = join_path(parent_of(options.config_path), generated_folder);
  Cleaning cleaning = survey_generated(top);
  if (flags.force)
    std::ranges::move(std::exchange(cleaning.edited, {}), std::back_inserter(cleaning.removable));
  if (is_bundle(options.output) && !read_link(options.output))
    cleaning.removable.push_back(options.output);
  for (const auto& path : cleaning.removable) {
    print_line(sformat("{} {}", flags.dry_run ? "would remove" : "removing", path));
    if (flags.dry_run) continue;
    remove_tree(path);
    if (link_status_of(path)) throw Error("cannot remove all of " + path, "see who owns it");
    for (std::string folder = parent_of(path);
         is_within(folder, top) && rmdir(folder.c_str()) == 0;)
      folder = parent_of(folder);
  }
  for (const auto& path : cleaning.edited)
    print_line(sformat("keeping {}, which has been edited; --force removes it", path));
  for (const auto& path : cleaning.foreign)
    print_line(sformat("keeping {}, which kpack did not make", path));
  if (cleaning.removable.empty()) print_line("there is nothing to remove");
}

}  // namespace kpack
