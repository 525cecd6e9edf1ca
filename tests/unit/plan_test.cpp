#include <sys/stat.h>

#include "base/files.hpp"
#include "packing.hpp"

namespace kpack {
namespace {

class MakePlan : public Packing {
 protected:
  MakePlan() { options.tests = {at("tests")}; }

  std::string ids() {
    Strings all;
    for (const Suite& suite : plan().manifest.suites) all.push_back(suite.id);
    return join(all, " ");
  }

  std::string omissions() {
    Strings all;
    for (const auto& [path, rule, placeholder] : plan().manifest.omissions)
      all.push_back(path + "=" + std::string(text_of(rule).name));
    return join(all, " ");
  }
};

TEST_F(MakePlan, ExecutablesThatAreNotNamedLikeTestsAreHelpers) {
  script("tests/a_test");
  script("tests/sub/test_b.sh");
  script("tests/helper");
  EXPECT_EQ(ids(), "a_test sub/test_b.sh");
  EXPECT_EQ(plan().manifest.helpers, Strings{"helper"});
}

TEST_F(MakePlan, WhereNoneIsNamedLikeATestEveryExecutableIsOne) {
  script("tests/one");
  script("tests/two");
  EXPECT_EQ(ids(), "one two");
}

TEST_F(MakePlan, AHelperDoesNotPassInPlaceOfATestThatCannotRun) {
  file("tests/a_test", "#!/bin/sh\n");
  script("tests/helper");
  EXPECT_TRUE(error_of([&] { plan(); }).starts_with("found no tests"));
}

TEST_F(MakePlan, SettingsApplyInOrderAndOneForAHelperIsReported) {
  script("tests/a_test");
  script("tests/helper");
  options.config.suites = {{.match = "a*", .argument_sets = {{"small", {"1"}}, {"large", {"9"}}}},
                           {.match = "*/large", .arguments = {"--slow"}},
                           {.match = "helper", .place = "kpack.toml:9:1"}};
  EXPECT_EQ(ids(), "a_test/small a_test/large");
  EXPECT_EQ(plan().manifest.suites.at(1).setup.arguments, (Strings{"9", "--slow"}));
  EXPECT_TRUE(warnings.starts_with("kpack.toml:9:1: no suite's id matches"));
}

TEST_F(MakePlan, EachOmissionIsRecordedWithItsRule) {
  script("tests/a_test", ":");
  file("tests/.git/HEAD");
  file("tests/.hg/store");
  file("tests/CMakeFiles/a.o");
  file("tests/env/pyvenv.cfg", "home = /usr/bin\n");
  file("tests/.mypy_cache/CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n");
  file("tests/old.log");
  make_link("old.log", at("tests/link"));
  mkfifo(at("tests/pipe").c_str(), 0600);
  options.excludes = {"*.log"};
  EXPECT_EQ(omissions(),
            "root/.git=version_control root/.hg=version_control root/.mypy_cache=cache "
            "root/CMakeFiles=build_state "
            "root/env=virtual_environment root/link=link_to_omitted root/old.log=excluded "
            "root/pipe=special_file");
}

TEST_F(MakePlan, DataBringsWhatARuleLeftOut) {
  script("tests/a_test", ":");
  file("tests/env/pyvenv.cfg", "home = /usr/bin\n");
  options.data = {at("tests/env")};
  EXPECT_EQ(omissions(), "");
  EXPECT_NE(entry_at(plan(), "root/env/pyvenv.cfg"), nullptr);
}

TEST_F(MakePlan, EveryRootAndTheShellAreMapped) {
  script("tests/a_test");
  options.data = {file("input")};
  const PathMap paths = plan().manifest.paths;
  EXPECT_EQ(paths.entry_for(at("input")), "root/input");
  EXPECT_EQ(paths.entry_for(at("tests/sub/../a_test")), "root/a_test");
  EXPECT_EQ(paths.entry_for(at("tests-other")), "");
  EXPECT_TRUE(paths.entry_for("/bin/sh").starts_with("tools/"));
}

}  // namespace
}  // namespace kpack
