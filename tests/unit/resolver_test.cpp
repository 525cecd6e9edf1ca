#include "base/files.hpp"
#include "bundle/layout.hpp"
#include "packing.hpp"

namespace kpack {
namespace {

class Resolver : public Packing {
 protected:
  Resolver() { options.tests = {at("tests")}; }

  // The path, within the test's folder, of the file that `program` gets for the name libx.so.
  std::string found_by(const std::string& program = "a_test", const std::string& name = "libx.so") {
    const Plan made = plan();
    const LibrarySet& set =
        made.manifest.library_sets.at(made.manifest.programs.at("root/" + program));
    const auto binding = std::ranges::find(set.bindings, name, &Binding::name);
    if (binding == set.bindings.end()) return "nothing";
    EXPECT_NE(entry_at(made, binding->path), nullptr);
    return replace_all(binding->path, layout::system + parent_of(at("any")) + "/", "");
  }
};

TEST_F(Resolver, RpathComesBeforeTheLibraryPathAndRunpathAfter) {
  library("linked/libx.so");
  library("variable/libx.so");
  options.environment = {"LD_LIBRARY_PATH=" + at("variable")};
  program("tests/a_test", "@/linked/libx.so -Wl,--disable-new-dtags,-rpath,@/linked");
  EXPECT_EQ(found_by(), "linked/libx.so");
  program("tests/a_test", "@/linked/libx.so -Wl,--enable-new-dtags,-rpath,@/linked");
  EXPECT_EQ(found_by(), "variable/libx.so");
}

TEST_F(Resolver, RpathIsInheritedAndRunpathIsNot) {
  library("lib/libx.so");
  library("lib/libouter.so", "@/lib/libx.so");
  program("tests/a_test", "@/lib/libouter.so -Wl,--disable-new-dtags,-rpath,$ORIGIN/../lib");
  EXPECT_EQ(found_by(), "lib/libx.so");
  program("tests/a_test", "@/lib/libouter.so -Wl,--enable-new-dtags,-rpath,$ORIGIN/../lib");
  EXPECT_TRUE(
      contains(error_of([&] { plan(); }), "libouter.so needs libx.so, which was not found"));
}

TEST_F(Resolver, AFileNamedByLibWinsOverAnySearch) {
  library("linked/libx.so");
  program("tests/a_test", "@/linked/libx.so -Wl,--disable-new-dtags,-rpath,@/linked");
  options.libraries = {library("named/libx.so")};
  EXPECT_EQ(found_by(), "named/libx.so");
}

TEST_F(Resolver, EachSuiteGetsTheLibraryOfItsOwnLibraryPath) {
  for (const std::string name : {"a", "b"}) {
    program("tests/" + name + "_test", library(name + "/libx.so"));
    options.config.suites.push_back(
        {.match = name + "_test", .environment = {"LD_LIBRARY_PATH=${KPACK_ROOT}/../" + name}});
  }
  EXPECT_EQ(found_by("a_test"), "a/libx.so");
  EXPECT_EQ(found_by("b_test"), "b/libx.so");
}

TEST_F(Resolver, ALibraryAmongTheTestsIsNotPackedTwice) {
  program("tests/a_test", library("tests/libx.so") + " -Wl,-rpath,$ORIGIN");
  EXPECT_EQ(found_by(), "root/libx.so");
}

TEST_F(Resolver, AHostLibraryStaysBehindWithAllThatOnlyItNeeds) {
  library("lib/libx.so");
  program("tests/a_test",
          library("lib/libsite.so", "@/lib/libx.so -Wl,-rpath,@/lib") + " -Wl,-rpath,@/lib");
  options.host_libraries = {"libsite*>=2.4"};
  EXPECT_EQ(found_by(), "nothing");
  const Manifest manifest = plan().manifest;
  ASSERT_EQ(manifest.host_needs.size(), 1);
  EXPECT_EQ(manifest.host_needs[0].name, "libsite.so");
  EXPECT_EQ(manifest.host_needs[0].oldest_version, "2.4");
  EXPECT_EQ(manifest.suites.at(0).host_libraries, Strings{"libsite.so"});
}

TEST_F(Resolver, TheDriverIsNeverPackedAndNeedNotBeThere) {
  program("tests/a_test", library("driver/libcuda.so.1"));
  EXPECT_EQ(found_by("a_test", "libcuda.so.1"), "nothing");
  EXPECT_EQ(plan().manifest.host_needs.at(0).kind, HostNeed::Kind::driver);
}

TEST_F(Resolver, WhatAPluginLacksIsOnlyAWarning) {
  library("tests/plugin.so", library("gone/libx.so"));
  program("tests/a_test");
  EXPECT_EQ(found_by(), "nothing");
  EXPECT_TRUE(contains(warnings, "plugin.so needs libx.so"));
}

TEST_F(Resolver, ProgramsThatLoadTheSameShareASet) {
  program("tests/a_test");
  program("tests/b_test");
  program("tests/c_test", library("lib/libx.so") + " -Wl,-rpath,@/lib");
  const Manifest manifest = plan().manifest;
  EXPECT_EQ(manifest.library_sets.size(), 2);
  EXPECT_EQ(manifest.programs.at("root/a_test"), manifest.programs.at("root/b_test"));
}

}  // namespace
}  // namespace kpack
