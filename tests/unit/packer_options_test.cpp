#include <gtest/gtest.h>

#include <set>

#include "options/load.hpp"
#include "support.hpp"

namespace kpack {
namespace {

class ConfigFile : public InFolder {
 protected:
  // Loads `flags` with a kpack.toml whose lines from the second on are `text`.
  [[nodiscard]] Options load(const std::string& text, Options flags = {}) const {
    flags.config_path = put("kpack.toml", "format = 1\n" + text);
    return load_options(std::move(flags));
  }

  // The message of the error in `text`, after "FILE:".
  [[nodiscard]] std::string mistake_in(const std::string& text) const {
    return replace_all(error_of([&] { check_paths(load(text)); }), at("kpack.toml") + ":", "");
  }
};

// A copied row that still points to the original's member would set the wrong option.
TEST(OptionTable, NoTwoRowsShareAFlagAKeyOrAMember) {
  Options options;
  std::set<std::string> names;
  std::set<decltype(OptionSpec::member)> members;
  for (const OptionSpec& option : option_table(options)) {
    if (option.flag.empty() && option.key.empty()) continue;
    EXPECT_TRUE(option.flag.empty() || names.insert(option.flag).second) << option.flag;
    EXPECT_TRUE(option.key.empty() || names.insert(option.key).second) << option.key;
    EXPECT_TRUE(members.insert(option.member).second) << option.help;
  }
}

TEST_F(ConfigFile, DefaultsFillWhatNothingSets) {
  const Options options = load("");
  EXPECT_EQ(options.output, "gpu-tests");
  EXPECT_EQ(options.level, 3);
  EXPECT_EQ(options.flavour, "full");
}

TEST_F(ConfigFile, KeysReachTheirMembers) {
  const Options options = load(R"(version = "1.10"
level = 9
wheel = true
flavor = "lean"
exclude = "*.log"
env = { B = 1, A = true }
arch = ["9.0", "sm_80"]
host_libraries = { "libx*" = "2.4", "liby*" = "" })");
  EXPECT_EQ(options.version, "1.10");
  EXPECT_EQ(options.level, 9);
  EXPECT_TRUE(options.wheel);
  EXPECT_EQ(options.flavour, "lean");
  EXPECT_EQ(options.excludes, Strings{"*.log"});
  EXPECT_EQ(options.environment, (Strings{"B=1", "A=true"}));
  EXPECT_EQ(options.architectures, (Strings{"sm_80", "sm_90"}));
  EXPECT_EQ(options.host_libraries, (Strings{"libx*>=2.4", "liby*"}));
}

TEST_F(ConfigFile, PathsAreRelativeToTheFileAndMayBeGlobs) {
  const Strings tests{put("bin/a_test", ""), put("bin/b_test", "")};
  const Options options = load(R"(tests = "bin/*_test"
data = "bin:tools"
libraries = ["libz.so.1", "bin"]
output = "out/tests"
build_dir = "/tree")");
  EXPECT_EQ(options.tests, tests);
  EXPECT_EQ(options.data, Strings{at("bin:tools")});
  EXPECT_EQ(options.libraries, (Strings{"libz.so.1", at("bin")}));
  EXPECT_EQ(options.output, at("out/tests"));
  EXPECT_EQ(options.stage.build_folder, "/tree");
  EXPECT_EQ(error_of([&] { check_paths(options); }), "no error");
}

TEST_F(ConfigFile, PythonIsAPathOnlyWithASlashOrAsAFolder) {
  EXPECT_EQ(load(R"(python = "bin/python")").python, at("bin/python"));
  EXPECT_EQ(load(R"(python = "venv")").python, "venv");
  const std::string interpreter = put("venv/python3", "");
  EXPECT_EQ(load(R"(python = "venv")").python + "/python3", interpreter);
}

TEST_F(ConfigFile, AFlagWinsOverTheProfileAndTheProfileOverTheTopLevel) {
  const std::string text = R"(name = "top"
build_id = "top"
version = "top"
exclude = ["top"]
trace = true
[profile.p]
name = "profile"
build_id = "profile"
exclude = ["profile"]
trace = false
run = "-m 'a b'"
[profile.other]
version = "other")";
  const Options options = load(text, {.excludes = {"flag"}, .name = "flag", .profile = "p"});
  EXPECT_EQ(options.name, "flag");
  EXPECT_EQ(options.build_id, "profile");
  EXPECT_EQ(options.version, "top");
  EXPECT_EQ(options.excludes, Strings{"flag"});
  EXPECT_FALSE(options.trace);
  EXPECT_EQ(options.config.profiles.at("p"), (Strings{"-m", "a b"}));
  EXPECT_EQ(load(text, {.profile = "p"}).excludes, Strings{"profile"});
  EXPECT_TRUE(load(text).trace);
}

TEST_F(ConfigFile, VariablesAddUpInOrderOfPrecedence) {
  const Options options = load("env = { A = 1 }\n[profile.p]\nenv = { A = 2 }",
                               {.environment = {"A=3"}, .profile = "p"});
  EXPECT_EQ(options.environment, (Strings{"A=1", "A=2", "A=3"}));
}

TEST_F(ConfigFile, AnUnknownProfileIsRefused) {
  EXPECT_EQ(error_of([&] { check_paths(load("[profile.smoke]", {.profile = "smok"})); }),
            "there is no profile smok");
}

TEST_F(ConfigFile, TheTestsFlagDropsWhatTheFileWouldBuildOrPack) {
  const std::string text = R"(tests = "gone"
[[stage]]
[[kernel]]
name = "k"
sources = "k.hip"
[[suite]]
program = "bench"
[[suite]]
sources = "a_test.cpp")";
  const Options declared = load(text);
  EXPECT_EQ(declared.tests, (Strings{at("gone"), at("bench")}));
  EXPECT_EQ(declared.config.kernels.at(0).backend, "rocm");
  EXPECT_EQ(declared.config.suites.at(1).match, "a_test");
  EXPECT_EQ(declared.config.stages.size(), 1);

  const Options replaced = load(text, {.tests = {"mine"}});
  EXPECT_EQ(replaced.tests, Strings{"mine"});
  EXPECT_TRUE(replaced.config.kernels.empty());
  EXPECT_TRUE(replaced.config.stages.empty());
  EXPECT_EQ(replaced.config.suites.size(), 1);
  EXPECT_FALSE(replaced.config.named_paths.contains(at("gone")));
  EXPECT_FALSE(replaced.config.named_paths.contains(at("bench")));
}

TEST_F(ConfigFile, AMistakeNamesItsLineAndColumn) {
  for (const auto& [text, start] : {std::pair{"test = 1", "2:1: there is no key test"},
                                    {"force = true", "2:1: there is no key force"},
                                    {"name = 1", "2:8: name "},
                                    {"trace = 'yes'", "2:9: trace "},
                                    {"level = 20", "2:9: level "},
                                    {"level = [1, 2]", "2:9: level "},
                                    {"flavor = 'thin'", "2:10: flavor "},
                                    {"arch = 'sm_1'", "2:8: arch "},
                                    {"exclude = [1]", "2:11: exclude "},
                                    {"env = { V = 1.10 }", "2:13: V "},
                                    {"tests = 'gone'", "2:9: /"},
                                    {"[profile.unused]\nlevel = 0", "3:9: level "},
                                    {"[profile.p]\nrun = '-- x'", "3:7: run "},
                                    {"[[suite]]\nlabels = 'a'", "2:1: match "},
                                    {"[[kernel]]\nname = 'k'", "2:1: sources "}}) {
    EXPECT_TRUE(mistake_in(text).starts_with(start)) << text << " gave " << mistake_in(text);
  }
}

TEST_F(ConfigFile, APathMayBeMissingIfAStageCanBuildItOrItsProfileIsUnused) {
  EXPECT_EQ(mistake_in("tests = 'gone'\n[[stage]]"), "no error");
  EXPECT_EQ(mistake_in("[profile.unused]\ntests = 'gone'"), "no error");
}

}  // namespace
}  // namespace kpack
