#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/format.hpp"
#include "commands/commands.hpp"
#include "report/contents.hpp"
#include "report/terminal.hpp"

namespace kpack {
namespace {

constexpr const char* examples = R"(Examples:
  kpack bundle --tests build/tests          writes ./gpu-tests
  kpack bundle --tests build/tests --kernels build/kernels --data inputs:data -o nightly
  kpack why gpu-tests libcublasLt)";

void add_bundle(CLI::App& app, PackOptions& options) {
  CLI::App* command = app.add_subcommand("bundle", "Pack tests into one executable file");
  const auto paths = [&](const char* flag, const char* type, Strings& values, const char* help) {
    return command->add_option(flag, values, help)->type_name(type);
  };
  // One value a time, or CLI11 would read "[a,b]" as a list.
  const auto texts = [&](const char* flag, const char* type, Strings& values, const char* help) {
    paths(flag, type, values, help)->allow_extra_args(false);
  };
  paths("--tests", "PATH", options.tests, "Folders of built tests and their data, or single tests")
      ->required();
  command->add_option("-o,--output", options.output, "The file to write (default: gpu-tests)")
      ->type_name("FILE");
  paths("--kernels", "PATH", options.kernels, "Files for the tests to find in $KPACK_KERNEL_DIR");
  paths("--data", "PATH[:DEST]", options.data, "More files, at $KPACK_ROOT/DEST");
  paths("--lib", "PATH", options.libraries,
        "A library to pack, such as one opened by dlopen, or a folder to search");
  texts("--host-lib", "GLOB", options.host_libraries, "Leave these libraries to the target");
  texts("--exclude", "GLOB", options.excludes, "Leave out these files and folders");
  texts("--env", "NAME=VALUE", options.environment, "Set a variable for the tests");
  texts("--arch", "LIST", options.architectures,
        "Fail unless the tests can run on these, and leave out others' side files: sm_90,gfx90a");
  command
      ->add_option("--flavor,--flavour", options.flavour,
                   "lean leaves CUDA's and ROCm's libraries to the target (default: full)")
      ->transform(CLI::IsMember({"full", "lean"}, CLI::ignore_case))
      ->type_name("");
  command->add_flag("--trace", options.trace,
                    "Run the tests once, in place, and pack what they open");
  command->add_option("--config", options.config_path, "Read this, and not ./kpack.toml")
      ->type_name("FILE");
  command->add_option("--level", options.level, "zstd's level (default: 3)")
      ->check(CLI::Range(1, highest_level));
  command->add_flag("--dry-run", options.dry_run, "Show what would be packed, and write nothing");
  command->add_flag("--force", options.force, "Replace an output that is not a bundle");
  command->callback([&] { bundle_command(options); });
}

struct LookOptions {
  std::string file;
  std::string argument;
  bool json = false;
};

void add_looking_commands(CLI::App& app, LookOptions& options) {
  const auto add = [&](const char* name, const char* help, std::function<void(const Bundle&)> act) {
    CLI::App* command = app.add_subcommand(name, help);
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

}  // namespace

void run_command_line(int argc, const char* const* argv) {
  CLI::App app("Packs GPU tests and their libraries into one file that runs on any Linux.",
               "kpack");
  app.set_version_flag("--version", "kpack " KPACK_VERSION);
  app.require_subcommand(0, 1);
  PackOptions pack;
  LookOptions look;
  add_bundle(app, pack);
  add_looking_commands(app, look);
  app.footer(examples);

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion& version) {
    return print_line(version.what());
  } catch (const CLI::CallForHelp&) {
    return print_line(trim(app.help()));
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    throw usage_error(error.what(), sformat("see kpack {}--help",
                                            chosen.empty() ? "" : chosen[0]->get_name() + " "));
  }
  if (app.get_subcommands().empty()) {
    throw usage_error("no command was given",
                      "try kpack bundle --tests tests/, or see kpack --help");
  }
}

}  // namespace kpack
