#include "cli/command_line.hpp"

#include <gtest/gtest.h>

#include "base/error.hpp"
#include "base/user_input.hpp"

namespace kpack {
namespace {

Invocation parse(const std::string& line) {
  return parse_command_line(shell_words(line).value());
}

bool is_usage_error(const std::string& line) {
  try {
    parse(line);
  } catch (const Error& error) {
    return error.fault() == Fault::usage;
  }
  return false;
}

TEST(PackerCommandLine, EachCommandHasItsAction) {
  for (const auto& [line, action] : {std::pair{"bundle", Action::bundle},
                                     {"init", Action::init},
                                     {"validate", Action::validate},
                                     {"migrate", Action::migrate},
                                     {"generate", Action::generate},
                                     {"clean", Action::clean},
                                     {"run b", Action::run},
                                     {"merge r", Action::merge},
                                     {"cache list", Action::cache},
                                     {"inspect b", Action::inspect},
                                     {"verify b", Action::verify},
                                     {"debug b c", Action::debug},
                                     {"extract b d", Action::extract},
                                     {"why b n", Action::why},
                                     {"--version", Action::print_version},
                                     {"--version clean", Action::print_version},
                                     {"--notices", Action::print_notices}}) {
    EXPECT_EQ(parse(line).action, action) << line;
  }
}

TEST(PackerCommandLine, FlagsReachTheirMembers) {
  const Options flags =
      parse("bundle --tests a b --tests c -o out --level 7 --trace -DX=1 -D Y=2 --build-dir tree")
          .flags;
  EXPECT_EQ(flags.tests, (Strings{"a", "b", "c"}));
  EXPECT_EQ(flags.output, "out");
  EXPECT_EQ(flags.level, 7);
  EXPECT_TRUE(flags.trace);
  EXPECT_EQ(flags.stage.definitions, (Strings{"X=1", "Y=2"}));
  EXPECT_EQ(flags.stage.build_folder, "tree");
}

// Otherwise a default would win over kpack.toml.
TEST(PackerCommandLine, FlagsThatAreNotGivenStayEmpty) {
  const Options flags = parse("bundle").flags;
  EXPECT_EQ(flags.output, "");
  EXPECT_EQ(flags.flavour, "");
  EXPECT_EQ(flags.level, 0);
}

TEST(PackerCommandLine, AGlobInBracketsIsNotAList) {
  EXPECT_EQ(parse("bundle --exclude [a,b]").flags.excludes, Strings{"[a,b]"});
}

TEST(PackerCommandLine, AChoiceIgnoresCase) {
  EXPECT_EQ(parse("bundle --flavour LEAN").flags.flavour, "lean");
}

TEST(PackerCommandLine, MistakesAreUsageErrors) {
  for (const char* line : {"",
                           "bundel",
                           "bundle --bogus",
                           "bundle --tests",
                           "bundle --level 0",
                           "bundle --level 20",
                           "bundle --flavor thin",
                           "bundle --backend ''",
                           "bundle -o ''",
                           "bundle --exclude a b",
                           "validate --tests a",
                           "init --config a",
                           "merge",
                           "why b",
                           "debug b",
                           "debug b -- c",
                           "manual pdf",
                           "run b --slurm --hosts a",
                           "run b --mode all",
                           "run b --at-once 0"}) {
    EXPECT_TRUE(is_usage_error(line)) << line;
  }
}

TEST(PackerCommandLine, OtherCommandsShareFlagsWithBundle) {
  const Options flags = parse("generate --config c --profile p --arch 90 --kernel k --force").flags;
  EXPECT_EQ(flags.config_path, "c");
  EXPECT_EQ(flags.profile, "p");
  EXPECT_EQ(flags.architectures, Strings{"90"});
  EXPECT_EQ(flags.only_kernel, "k");
  EXPECT_TRUE(flags.force);
}

TEST(PackerCommandLine, HelpIsTextToPrintAndShowsDefaults) {
  const Invocation help = parse("bundle --tests a --help");
  EXPECT_EQ(help.action, Action::print_text);
  EXPECT_TRUE(contains(help.text, "(default: gpu-tests)")) << help.text;
}

TEST(PackerCommandLine, PositionalArguments) {
  const Invocation why = parse("why missing-bundle libz");
  EXPECT_EQ(why.bundle, "missing-bundle");
  EXPECT_EQ(why.text, "libz");
  const Invocation merge = parse("merge a b --junitxml out.xml");
  EXPECT_EQ(merge.reports, (Strings{"a", "b"}));
  EXPECT_EQ(merge.fleet.reports.junit, "out.xml");
}

TEST(PackerCommandLine, WordsAfterTheDashesGoToTheDebugger) {
  const Invocation debug = parse("debug tests core -- -ex 'bt full' --help");
  EXPECT_EQ(debug.bundle, "tests");
  EXPECT_EQ(debug.text, "core");
  EXPECT_EQ(debug.debugger_arguments, (Strings{"-ex", "bt full", "--help"}));
}

TEST(PackerCommandLine, WordsAfterTheDashesGoToTheBundle) {
  const FleetOptions fleet = parse("run --hosts a,b tests -- --json x -- y").fleet;
  EXPECT_EQ(fleet.bundle, "tests");
  EXPECT_EQ(fleet.hosts, Strings{"a,b"});
  EXPECT_EQ(fleet.arguments, (Strings{"--json", "x", "--", "y"}));
  EXPECT_EQ(fleet.reports.json, "");
  EXPECT_FALSE(fleet.slurm);
}

TEST(PackerCommandLine, TheValueOfSlurmIsOptional) {
  for (const auto& [line, options] : {std::pair{"run b --slurm -N2", "-N2"},
                                      {"run b --slurm '--gres=gpu:1 -N2'", "--gres=gpu:1 -N2"},
                                      {"run b --slurm=-N2", "-N2"},
                                      {"run b --slurm", ""},
                                      {"run b --slurm ''", ""},
                                      {"run --slurm b", ""},
                                      {"run --slurm= b", ""},
                                      {"run b --slurm --mode split", ""},
                                      {"run b --slurm --mode=split", ""}}) {
    const FleetOptions fleet = parse(line).fleet;
    EXPECT_EQ(trim(fleet.slurm.value_or("not given")), options) << line;
    EXPECT_EQ(fleet.bundle, "b") << line;
  }
}

}  // namespace
}  // namespace kpack
