// The options of `kpack bundle`, and the table that declares them.
//
// The command line, --help, the man page, the completions, the reading of kpack.toml and its
// profiles, and the JSON schema all come from option_table(). To add an option, add a member to
// Options and a row to the table.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/text.hpp"
#include "bundle/codec.hpp"
#include "gpu/needs.hpp"
#include "model/vendor_packing.hpp"

namespace kpack {

constexpr const char* config_name = "kpack.toml";
constexpr int config_format = 1;

// A [[suite]] table.
struct SuiteSettings {
  std::string match;    // A glob for suite ids, or the name of the program that `sources` make.
  std::string program;  // The path of a program to pack. It is set only if `match` is empty.
  std::string place;    // "FILE:LINE:COLUMN" of the table's match, program or sources.
  Strings sources;
  Strings kernels;
  Strings arguments;
  std::vector<std::pair<std::string, Strings>> argument_sets;
  Strings environment;
  Strings labels;
  Strings wrapper;
  std::optional<double> timeout;
  std::vector<int> skip_codes;
  std::optional<double> gpus;
  std::string platform;
};

// A [[kernel]] table.
struct Kernel {
  std::string name;
  Strings sources;
  std::string backend;
  Strings architectures;
};

// A [[stage]] table: a CMake project to build before packing.
struct Stage {
  std::string source;
  std::string build_folder;
  std::string preset;
  Strings targets;
  Strings definitions;
  std::string install;
};

// The parts of kpack.toml that have no flag. docs/config.md describes each key.
struct Config {
  std::vector<SuiteSettings> suites;  // If two tables match a suite, the later table wins.
  std::vector<Kernel> kernels;
  std::vector<Stage> stages;
  std::vector<Accelerator> accelerators;
  // The launcher flags that each profile's `run` key gives, by the profile's name.
  std::map<std::string, Strings> profiles;
  // The input paths that the file names, each with its "FILE:LINE:COLUMN", for check_paths().
  std::map<std::string, std::string> named_paths;
};

// The parser of the command line fills in the flags that were given, and leaves every other member
// empty. load_options() then adds kpack.toml and the defaults. A member's row says what it means.
struct Options {
  Strings tests;
  Strings kernels;
  Strings data;
  Strings tools;
  Strings libraries;
  Strings host_libraries;
  Strings excludes;
  Strings environment;
  Strings architectures;
  Strings python_packages;
  Strings requirements;
  Strings host_modules;
  std::string keywords;
  std::string labels;
  std::string python;
  std::string flavour;
  std::string sysroot;
  std::string output;
  std::string depfile;
  std::string name;
  std::string version;
  std::string build_id;

  std::string config_path;
  std::string profile;
  std::string backend;
  std::string only_kernel;
  std::string configuration;
  Strings presets;
  Stage stage;  // The flags that apply to whichever project kpack builds.

  int level = 0;
  bool dry_run = false;
  bool force = false;
  bool trace = false;
  bool prune = false;
  bool check = false;
  bool wheel = false;
  bool build = false;
  bool plain_folders = false;
  bool python_imports_only = false;

  Config config;
};

// How a value is written. A path in kpack.toml is relative to the file's folder.
enum class ValueKind {
  // For a bool.
  boolean,
  // For an int.
  compression_level,
  // For a std::string.
  text,
  choice,           // One of the words in the value's name, such as "full|lean".
  path,             // A path that need not exist.
  program_or_path,  // A bare name stays as it is, unless a folder has that name.
  // For Strings. The flag may be repeated, and the key takes one string or a list.
  texts,
  programs,          // Names on PATH, or paths.
  input_paths,       // Paths that must exist, or globs. One flag may be followed by several.
  data_paths,        // Like input_paths, and each may end in ":DESTINATION".
  library_paths,     // Like input_paths, and each may be the name of a library to search for.
  library_versions,  // GLOB or GLOB>=VERSION. The key also takes { GLOB = "VERSION" }.
  variables,         // NAME=VALUE. The key takes a table, to which a profile and the flag add.
  architectures,     // GPU architectures, in any spelling that parse_architectures() accepts.
  // Only for the keys of a [[suite]].
  named_commands,
  number_or_text,
  exit_codes,
};

struct OptionSpec {
  std::string flag;        // Such as "-o,--output". Empty if only kpack.toml has the option.
  std::string value_name;  // What --help shows after the flag.
  std::string key;         // In kpack.toml and its profiles. Empty if there is only a flag.
  ValueKind kind;
  std::variant<bool*, int*, std::string*, Strings*> member;
  std::string help;
  std::string default_value;  // Empty if the default is empty, false or found by a later stage.
};

inline bool takes_paths(ValueKind kind) {
  using enum ValueKind;
  return kind == input_paths || kind == data_paths || kind == library_paths;
}

// The option's help, with its default.
inline std::string help_of(const OptionSpec& option) {
  if (option.default_value.empty()) return option.help;
  return option.help + " (default: " + option.default_value + ")";
}

// Each row points to its member of `o`. A row with neither flag nor key is a heading in --help.
inline std::vector<OptionSpec> option_table(Options& o) {
  using enum ValueKind;
  const auto heading = [](const char* title) { return OptionSpec{.help = title}; };
  return {
      heading("Options"),
      {"--config", "FILE", "", path, &o.config_path, "Read this file instead of ./kpack.toml"},
      {"--profile", "NAME", "", text, &o.profile, "Apply a [profile.NAME] table of kpack.toml"},
      {"--dry-run", "", "", boolean, &o.dry_run, "Show what would be packed, and write nothing"},
      {"--force", "", "", boolean, &o.force, "Replace an output that is not a bundle"},

      heading("What to pack"),
      {"--tests", "PATH", "tests", input_paths, &o.tests,
       "Build trees, source folders, pytest folders, folders of built tests, or single tests"},
      {"-k", "EXPR", "keywords", text, &o.keywords,
       "Pack only the tests whose ids match, as in 'gemm and not large', with their fixtures"},
      {"-m", "EXPR", "labels", text, &o.labels,
       "Pack only the tests whose labels match, as in 'not slow', with their fixtures"},
      {"--kernels", "PATH", "kernels", input_paths, &o.kernels,
       "Files for the tests to find in $KPACK_KERNEL_DIR"},
      {"--data", "PATH[:DEST]", "data", data_paths, &o.data, "More files, at $KPACK_ROOT/DEST"},
      {"--tool", "NAME", "tools", programs, &o.tools,
       "A program or a compiler of this machine to pack, and to put first on the tests' PATH"},
      {"--lib", "PATH", "libraries", library_paths, &o.libraries,
       "A library to pack, such as one opened by dlopen, or a folder to search"},
      {"--host-lib", "GLOB[>=VERSION]", "host_libraries", library_versions, &o.host_libraries,
       "Leave these libraries to the target"},
      {"--exclude", "GLOB", "exclude", texts, &o.excludes, "Leave out these files and folders"},
      {"--env", "NAME=VALUE", "env", variables, &o.environment, "Set a variable for the tests"},
      {"--flavor,--flavour", "full|lean", "flavor", choice, &o.flavour,
       "lean leaves CUDA's and ROCm's libraries to the target", "full"},
      {"--sysroot", "DIR", "sysroot", path, &o.sysroot,
       "Find libraries under this root folder, which may be for another CPU"},
      {"--trace", "", "trace", boolean, &o.trace,
       "Run the tests once, in place, and pack what they open"},
      {"--plain,--no-ctest", "", "no_ctest", boolean, &o.plain_folders,
       "Treat every folder as a plain folder of built tests"},

      heading("Python"),
      {"--python", "embed|host|PATH", "python", program_or_path, &o.python,
       "Pack the python3 on PATH (the default), use the target's, or pack the one named"},
      {"--python-imports-only", "", "python_imports_only", boolean, &o.python_imports_only,
       "Pack only the distributions that the tests import, and not the whole environment"},
      {"--python-package", "NAME", "python_packages", texts, &o.python_packages,
       "Treat this installed distribution as one that the tests import"},
      {"--requirements", "FILE", "requirements", input_paths, &o.requirements,
       "The same for each distribution that this file names"},
      {"--host-module", "NAME", "host_modules", texts, &o.host_modules,
       "Leave this import to the target"},

      heading("Building"),
      {"--build", "", "build", boolean, &o.build,
       "Configure and build first, even if the project has been built"},
      {"--build-dir", "DIR", "build_dir", path, &o.stage.build_folder,
       "The build tree to use or make"},
      {"--preset", "NAME", "", texts, &o.presets, "A configure preset; several are built in order"},
      {"--target", "NAME", "", texts, &o.stage.targets,
       "Build only this target, and leave out the tests whose programs are then not built"},
      {"-D", "NAME=VALUE", "", texts, &o.stage.definitions,
       "Pass a definition to CMake, Meson or configure"},
      {"--configuration", "NAME", "configuration", text, &o.configuration,
       "The configuration to build and pack, such as Release"},
      {"--arch", "LIST", "arch", architectures, &o.architectures,
       "Build for these GPUs (such as sm_90,gfx90a), fail unless the tests can run on them, and "
       "leave out side files for other GPUs"},
      {"--prune", "", "prune", boolean, &o.prune,
       "Blank the code for other GPUs than those of --arch in the packed copies of vendors' "
       "libraries; the bundle then refuses those GPUs"},
      {"--backend", join(backend_names(), "|"), "backend", choice, &o.backend,
       "The backend to build, for kernels that have several"},
      {"--kernel", "NAME", "", text, &o.only_kernel,
       "Build only this kernel of kpack.toml, and its tests"},

      heading("The bundle"),
      {"-o,--output", "FILE", "output", path, &o.output, "The file to write", "gpu-tests"},
      {"--name", "NAME", "name", text, &o.name, "The bundle's name (default: the project's)"},
      {"", "", "version", text, &o.version, "Replaces the project's version in the bundle's"},
      {"--build-id", "TEXT", "build_id", text, &o.build_id,
       "The bundle's version (default: the project's version and the commit)"},
      {"--level", "1.." + std::to_string(highest_level), "level", compression_level, &o.level,
       "zstd's compression level", std::to_string(default_level)},
      {"--check", "", "check", boolean, &o.check,
       "Run the tests in place and from the new bundle, and compare the outcomes"},
      {"--wheel", "", "wheel", boolean, &o.wheel,
       "Also wrap the bundle as a wheel, for a package index"},
      {"--depfile", "FILE", "", path, &o.depfile,
       "Write a Make rule that names the bundle's inputs"},
  };
}

// The variables of --env. Throws Fault::usage for a value that is no assignment.
std::map<std::string, std::string> variables_of(const Options& options);

// Splits a value of --host-lib, such as "libz.so*>=1.2", into its glob and its oldest version.
std::pair<std::string, std::string> split_host_library(std::string_view value);

// The globs of the libraries that are left to the target: those of --host-lib and of accelerators.
Strings host_library_globs(const Options& options);

}  // namespace kpack
