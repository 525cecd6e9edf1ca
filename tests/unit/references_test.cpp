#include <sys/stat.h>

#include "base/files.hpp"
#include "base/format.hpp"
#include "files/select_files.hpp"
#include "packing.hpp"

namespace kpack {
namespace {

// A build tree with one program, library and object in each of three folders, and a test in `own`.
class BuildProducts : public Packing {
 protected:
  BuildProducts() {
    const Strings built{program("p"), library("l"), compile("o", "int a;", "-c")};
    for (const std::string folder : {"own", "other", "far"}) {
      chmod(file(sformat("build/{0}/tool_{0}", folder), read_file(built[0])).c_str(), 0755);
      file(sformat("build/{0}/lib{0}.so", folder), read_file(built[1]));
      file(sformat("build/{0}/{0}.bin", folder), read_file(built[2]));
    }
  }

  // The names of the files that come, for a test with that program and those arguments.
  std::string packed_for(const std::string& test, const Strings& arguments = {}) {
    Sources sources{.top = at("build"), .elf_files = std::make_shared<ElfFiles>()};
    sources.roots.push_back({Root::Kind::build_tree, at("build"), at("build"), {}, {at("build")}});
    sources.tests.push_back({{.setup = {.arguments = arguments, .folder = at("build/own")}}, test});
    const FileSet files = select_files(options, sources, {});
    std::set<std::string> names;
    for (const auto& [path, item] : files.items()) {
      if (item.entry.is_file() && item.source.path != test) names.insert(name_of(path));
    }
    return join({names.begin(), names.end()}, " ");
  }

  std::string test_with(const std::string& statement, const std::string& flags = {}) {
    return compile("build/own/the_test", "int main(void) { " + statement + "; }",
                   "-fno-builtin " + flags);
  }
};

TEST_F(BuildProducts, NoneComesForATestThatNamesNone) {
  EXPECT_EQ(packed_for(test_with("return 0")), "");
}

TEST_F(BuildProducts, ANameInACommandAVariableOrAProgramCounts) {
  EXPECT_EQ(packed_for(test_with("return 0"), {"--input=" + at("build/far/far.bin")}), "far.bin");
  EXPECT_EQ(packed_for(test_with(R"(puts("../far/tool_far"))")), "tool_far");
  options.environment = {"HELPER=tool_other"};
  EXPECT_EQ(packed_for(test_with("return 0")), "tool_other");
}

TEST_F(BuildProducts, TheStartOfANameCounts) {
  EXPECT_EQ(packed_for(test_with(R"(puts("tool_%s"))")), "tool_far tool_other tool_own");
}

TEST_F(BuildProducts, ANameMayHaveAnyCharacters) {
  program("build/far/gemm,f16");
  EXPECT_EQ(packed_for(test_with("return 0"), {at("build/far/gemm,f16")}), "gemm,f16");
  EXPECT_EQ(packed_for(test_with(R"(puts("gemm,f16"))")), "gemm,f16");
}

TEST_F(BuildProducts, AFolderAtThePathsEndBringsItsFiles) {
  EXPECT_EQ(packed_for(test_with("return 0"), {at("build/far")}), "far.bin libfar.so tool_far");
  EXPECT_EQ(packed_for(test_with(R"(puts("../far/%s"))")), "far.bin libfar.so tool_far");
}

TEST_F(BuildProducts, ALinkedLibraryComesThroughItsLink) {
  library("build/far/libx.so.1.2", "-Wl,-soname,libx.so.1");
  make_link("libx.so.1.2", at("build/far/libx.so.1"));
  EXPECT_EQ(packed_for(test_with("return 0", "@/build/far/libx.so.1")), "libx.so.1.2");
}

TEST_F(BuildProducts, AProgramThatCallsDlopenMayOpenAnyLibrary) {
  EXPECT_EQ(packed_for(test_with("dlopen(0, 0)", "-ldl")), "libfar.so libother.so libown.so");
}

TEST_F(BuildProducts, AProgramThatListsFoldersMayFindAllInThoseThatItCanReach) {
  EXPECT_EQ(packed_for(test_with(R"(opendir("../other"))")),
            "libfar.so libother.so libown.so other.bin own.bin tool_other tool_own");
}

TEST_F(BuildProducts, AShellMayListItsFolderAndReferencesAreFollowedThroughScripts) {
  script("build/first", ". ./second");
  file("build/second", "far.bin");
  const Strings names = words(packed_for("/bin/sh", {"-c", "../first"}));
  EXPECT_TRUE(contains(names, "far.bin"));
  EXPECT_TRUE(contains(names, "tool_own"));
}

TEST_F(BuildProducts, ASuffixDecidesNothing) {
  for (const char* name : {"bunny.obj", "kernel.cu", "header.h", "table.o", "words.a", "Makefile"})
    file(std::string("build/far/") + name);
  EXPECT_EQ(packed_for(test_with("return 0")),
            "Makefile bunny.obj header.h kernel.cu table.o words.a");
}

}  // namespace
}  // namespace kpack
