#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/exit_codes.hpp"
#include "base/format.hpp"
#include "cli/commands.hpp"
#include "cli/embedded.hpp"
#include "cli/lab_commands.hpp"
#include "cli/manual.hpp"
#include "report/cache_command.hpp"
#include "report/contents.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

constexpr const char* examples = R"(Examples:
  kpack bundle --tests build                writes ./gpu-tests, from CTest's tests
  ./gpu-tests                               runs them, here or on another machine
  kpack run gpu-tests --hosts a100,h100 -- -j auto
  kpack merge shard-*.json --html report.html
  kpack why gpu-tests libcublasLt
See kpack COMMAND --help, and ./gpu-tests --help.)";

constexpr const char* bundle_examples = R"(Examples:
  kpack bundle --tests build                writes ./gpu-tests, from CTest's tests
  kpack bundle --tests tests/ --build -D BUILD_TESTING=ON --check
  kpack bundle --tests build/tests --kernels build/kernels --data inputs:data -o nightly
  kpack bundle --tests build-arm --sysroot /opt/jetson-root
  kpack bundle --tests build --name solver-tests --build-id 1.0.0 --wheel)";

class Flags {
 public:
  Flags(CLI::App& app, const char* name, const char* help, Options& options,
        void (*act)(const Options&))
      : command_(*app.add_subcommand(name, help)), options_(options) {
    command_.callback([&options, act] { act(options); });
    command_.group(act == bundle_command ? "Packing" : "Looking after kpack.toml");
  }

  void add_inputs() {
    group_ = "What to pack";
    paths("--tests", "PATH", options_.tests,
          "Build trees, source folders, pytest folders, folders of built tests, or single tests");
    paths("--kernels", "PATH", options_.kernels,
          "Files for the tests to find in $KPACK_KERNEL_DIR");
    paths("--data", "PATH[:DEST]", options_.data, "More files, at $KPACK_ROOT/DEST");
    paths("--lib", "PATH", options_.libraries,
          "A library to pack, such as one opened by dlopen, or a folder to search");
    texts("--host-lib", "GLOB[>=VERSION]", options_.host_libraries,
          "Leave these libraries to the target");
    texts("--exclude", "GLOB", options_.excludes, "Leave out these files and folders");
    texts("--env", "NAME=VALUE", options_.environment, "Set a variable for the tests");
    text("--flavor,--flavour", "", options_.flavour,
         "lean leaves CUDA's and ROCm's libraries to the target (default: full)")
        ->transform(CLI::IsMember({"full", "lean"}, CLI::ignore_case))
        ->option_text("full|lean");
    text("--sysroot", "DIR", options_.sysroot, "Find libraries in this root, of either CPU");
    flag("--trace", options_.trace, "Run the tests once, in place, and pack what they open");
    flag("--no-ctest", options_.no_ctest, "Take each folder for one of built tests");
  }

  void add_python() {
    group_ = "Python";
    text("--python", "embed|host|PATH", options_.python,
         "Pack the python3 on PATH (the default) or this one, or use the target's");
    texts("--python-package", "NAME", options_.python_packages,
          "Pack this installed distribution too");
    texts("--requirements", "FILE", options_.requirements, "And each that this file names");
    texts("--host-module", "NAME", options_.host_modules, "Leave this import to the target");
  }

  void add_building() {
    group_ = "Building";
    flag("--build", options_.build, "Configure and build first, even if that has been done");
    text("--build-dir", "DIR", options_.stage.build_folder, "The build tree to use or make");
    texts("--preset", "NAME", options_.presets, "A configure preset; several are built in order");
    texts("--target", "NAME", options_.stage.targets, "Build just this");
    texts("-D", "NAME=VALUE", options_.stage.definitions, "Passed to CMake");
    text("--configuration", "NAME", options_.configuration, "Such as Release");
    add_generating();
  }

  void add_generating() {
    texts("--arch", "LIST", options_.architectures,
          "Build for these, fail unless the tests can run on them, and leave out others' side "
          "files: sm_90,gfx90a");
    text("--backend", "", options_.backend, "For kernels that have several")
        ->check(CLI::IsMember({"cuda", "rocm", "cpu"}))
        ->option_text("cuda|rocm|cpu");
    text("--kernel", "NAME", options_.only_kernel, "Just this one of kpack.toml's, and its tests");
  }

  void add_output() {
    group_ = "The bundle";
    text("-o,--output", "FILE", options_.output, "The file to write (default: gpu-tests)");
    text("--name", "NAME", options_.name, "Its name (default: the project's)");
    text("--build-id", "TEXT", options_.build_id,
         "Its version (default: the project's, and the commit)");
    command_.add_option("--level", options_.level, "zstd's level (default: 3)")
        ->check(CLI::Range(1, highest_level))
        ->option_text(sformat("1..{}", highest_level))
        ->group(group_);
    flag("--check", options_.check,
         "Then run it, with the source, build and toolkit folders hidden");
    flag("--wheel", options_.wheel, "Also wrap it as a wheel, for a package index");
    text("--depfile", "FILE", options_.depfile, "Write a Make rule that names its inputs");
  }

  Flags& add_config() {
    group_ = "Options";
    text("--config", "FILE", options_.config_path, "Read this, and not ./kpack.toml");
    text("--profile", "NAME", options_.profile, "One of its [profile.NAME] tables");
    return *this;
  }

  Flags& flag(const char* name, bool& value, const char* help) {
    command_.add_flag(name, value, help)->group(group_);
    return *this;
  }

 private:
  CLI::Option* paths(const char* name, const char* type, Strings& values, const char* help) {
    return command_.add_option(name, values, help)->type_name(type)->group(group_);
  }
  // One value a time, or CLI11 would read "[a,b]" as a list.
  void texts(const char* name, const char* type, Strings& values, const char* help) {
    paths(name, type, values, help)->allow_extra_args(false);
  }
  CLI::Option* text(const char* name, const char* type, std::string& value, const char* help) {
    const auto refuse_empty = [](const std::string& given) {
      return given.empty() ? "it is empty" : "";
    };
    return command_.add_option(name, value, help)
        ->type_name(type)
        ->group(group_)
        ->check(refuse_empty);
  }

  CLI::App& command_;
  Options& options_;
  const char* group_ = "Options";
};

void add_packing_commands(CLI::App& app, Options& options) {
  Flags bundle(app, "bundle", "Pack tests into one executable file", options, bundle_command);
  bundle.add_config()
      .flag("--dry-run", options.dry_run, "Show what would be packed, and write nothing")
      .flag("--force", options.force, "Replace an output that is not a bundle");
  bundle.add_inputs();
  bundle.add_python();
  bundle.add_building();
  bundle.add_output();
  app.get_subcommand("bundle")->footer(bundle_examples);
  Flags(app, "init", "Write a kpack.toml for the project here", options, init_command)
      .flag("--force", options.force, "Replace one that is there");
  Flags(app, "validate", "Check kpack.toml", options, validate_command).add_config();
  Flags(app, "migrate", "Bring kpack.toml to the current format", options, migrate_command)
      .add_config();
  Flags(app, "generate", "Write the CMake project for kpack.toml's kernels and tests", options,
        generate_command)
      .add_config()
      .flag("--force", options.force, "Replace a project that has been edited")
      .add_generating();
  Flags(app, "clean", "Remove what kpack has generated", options, clean_command)
      .add_config()
      .flag("--dry-run", options.dry_run, "Only show it")
      .flag("--force", options.force, "Also what has been edited since");
}

struct LookOptions {
  std::string file;
  std::string argument;
  bool json = false;
};

void add_looking_commands(CLI::App& app, LookOptions& options) {
  const auto add = [&](const char* name, const char* help, std::function<void(const Bundle&)> act) {
    CLI::App* command = app.add_subcommand(name, help)->group("Looking inside a bundle");
    command->add_option("FILE", options.file, "The bundle")->required()->type_name("");
    command->callback([&options, act = std::move(act)] { act(Bundle::open(options.file)); });
    return command;
  };
  add("inspect", "Show what a bundle holds", [&](const Bundle& bundle) {
    options.json ? print_bundle_as_json(bundle) : print_bundle(bundle);
  })->add_flag("--json", options.json, "As JSON, with every file");
  add("verify", "Check every byte of a bundle", verify_and_report);
  add("extract", "Write a bundle's files into a folder",
      [&](const Bundle& bundle) { extract_and_report(bundle, options.argument); })
      ->add_option("DIR", options.argument, "A new or empty folder")
      ->required()
      ->type_name("");
  add("why", "Show the chain that pulled a file into a bundle",
      [&](const Bundle& bundle) { why_command(bundle, options.argument); })
      ->add_option("NAME", options.argument,
                   "A file's name or path, the start of a name, or a glob")
      ->required()
      ->type_name("");
}

// For the build, which installs what it prints. --help does not show it.
void add_manual_command(CLI::App& app, std::string& kind) {
  app.add_subcommand("manual")
      ->group("")
      ->callback([&] {
        print_line(kind == "man"    ? man_page(app)
                   : kind == "bash" ? bash_completion(app)
                                    : zsh_completion(app));
      })
      ->add_option("KIND", kind)
      ->required()
      ->check(CLI::IsMember({"man", "bash", "zsh"}));
}

}  // namespace

int run_command_line(int argc, const char* const* argv) {
  CLI::App app("Packs GPU tests and their libraries into one file that runs on any Linux.",
               "kpack");
  app.set_version_flag("--version", embedded::version(),
                       "Show the version, the commit and the CPUs it packs for");
  app.add_flag_callback(
      "--notices", [] { throw CLI::CallForVersion(embedded::notices(), 0); },
      "Show its licence, and those of what is linked in");
  app.require_subcommand(0, 1);
  Options pack;
  LookOptions look;
  add_packing_commands(app, pack);
  FleetOptions fleet;
  int code = exit_code::success;
  add_lab_commands(app, fleet, code);
  add_looking_commands(app, look);
  app.add_subcommand("cache", "Look after the files that bundles have unpacked here")
      ->group("Running")
      ->callback([&] { run_cache_command(look.argument); })
      ->add_option("ACTION", look.argument,
                   "list; prune, to KPACK_CACHE_SIZE (20GB); or clear. What is in use stays.")
      ->required()
      ->type_name("");
  add_manual_command(app, look.argument);
  app.footer(examples);

  try {
    const Strings arguments = take_run_arguments({argv + std::min(argc, 1), argv + argc}, fleet);
    app.parse(Strings(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForVersion& version) {
    print_line(version.what());
    return code;
  } catch (const CLI::CallForHelp&) {
    print_line(trim(app.help()));
    return code;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    throw usage_error(error.what(), sformat("see kpack {}--help",
                                            chosen.empty() ? "" : chosen[0]->get_name() + " "));
  }
  if (app.get_subcommands().empty()) {
    throw usage_error("no command was given",
                      "try kpack bundle --tests tests/, or see kpack --help");
  }
  return code;
}

}  // namespace kpack
