#include <gtest/gtest.h>

#include "files/rules.hpp"

namespace kpack {
namespace {

using Content = FileFacts::Content;
using Kind = Root::Kind;
using Rule = OmissionRule;

constexpr std::array every_root{Kind::tests,       Kind::data,       Kind::kernels,
                                Kind::source_tree, Kind::build_tree, Kind::imported};

// For each kind of root in the order above, "x" if `rule` leaves the file out, and "." if it comes.
std::string by_root(FileFacts file, Rule rule) {
  std::string marks;
  for (const Kind root : every_root) {
    file.root = root;
    const auto found = rule_for(file);
    EXPECT_EQ(found.value_or(rule), rule);
    marks += found ? 'x' : '.';
  }
  return marks;
}

FileFacts folder_of(Rule kind) {
  return {.content = Content::folder, .tool_kind = kind};
}

TEST(Rules, AnOrdinaryFileOrFolderAlwaysComes) {
  EXPECT_EQ(by_root({}, Rule::excluded), "......");
  EXPECT_EQ(by_root({.is_hidden = true}, Rule::excluded), "......");
  EXPECT_EQ(by_root({.content = Content::folder, .is_hidden = true}, Rule::excluded), "......");
}

TEST(Rules, ExcludeWinsOverAnyReference) {
  EXPECT_EQ(by_root({.is_excluded = true, .is_named = true, .reference = Reference::certain},
                    Rule::excluded),
            "xxxxxx");
}

TEST(Rules, VersionControlNeverComes) {
  FileFacts folder = folder_of(Rule::version_control);
  folder.is_named = folder.in_named_folder = true;
  EXPECT_EQ(by_root(folder, Rule::version_control), "xxxxxx");
}

TEST(Rules, BuildStateComesOnlyIfATestNamesIt) {
  FileFacts folder = folder_of(Rule::build_state);
  folder.in_named_folder = true;
  EXPECT_EQ(by_root(folder, Rule::build_state), "xxxxxx");
  folder.is_named = true;
  EXPECT_EQ(by_root(folder, Rule::build_state), "......");
  EXPECT_EQ(
      by_root({.tool_kind = Rule::build_state, .reference = Reference::likely}, Rule::build_state),
      "xxxxxx");
  EXPECT_EQ(
      by_root({.tool_kind = Rule::build_state, .reference = Reference::certain}, Rule::build_state),
      "......");
}

TEST(Rules, AnotherBuildTreeIsLeftOutOfAProjectUnlessNamed) {
  FileFacts folder = folder_of(Rule::other_build_tree);
  EXPECT_EQ(by_root(folder, Rule::other_build_tree), "...xx.");
  folder.is_named = true;
  EXPECT_EQ(by_root(folder, Rule::other_build_tree), "......");
  folder.is_named = false;
  folder.in_named_folder = true;
  EXPECT_EQ(by_root(folder, Rule::other_build_tree), "......");
}

TEST(Rules, AVirtualEnvironmentComesOnlyAsData) {
  EXPECT_EQ(by_root(folder_of(Rule::virtual_environment), Rule::virtual_environment), "x.xxxx");
}

TEST(Rules, ACacheInAPlainFolderMayHoldTestsUnlessItIsHidden) {
  FileFacts folder = folder_of(Rule::cache);
  EXPECT_EQ(by_root(folder, Rule::cache), "...xx.");
  folder.is_hidden = true;
  EXPECT_EQ(by_root(folder, Rule::cache), "x.xxxx");
}

TEST(Rules, BytecodeIsLeftOutEvenInANamedFolder) {
  FileFacts folder = folder_of(Rule::cache);
  folder.is_bytecode = folder.in_named_folder = true;
  EXPECT_EQ(by_root(folder, Rule::cache), "x.xxxx");
}

TEST(Rules, OnlyABuildsOwnProductsNeedAReference) {
  for (const auto& [content, rule] :
       {std::pair{Content::object, Rule::object}, {Content::binary, Rule::unreferenced}}) {
    EXPECT_EQ(by_root({.content = content}, rule), "....x.");
    EXPECT_EQ(by_root({.content = content, .reference = Reference::possible}, rule), "......");
    EXPECT_EQ(by_root({.content = content, .is_named = true}, rule), "......");
    EXPECT_EQ(by_root({.content = content, .in_named_folder = true}, rule), "......");
  }
}

TEST(Rules, OnlyDataBringsACredential) {
  EXPECT_EQ(
      by_root({.content = Content::credential, .is_named = true, .reference = Reference::certain},
              Rule::credential),
      "x.xxxx");
}

TEST(Rules, WhatGitIgnoresNeedsASureReference) {
  FileFacts file{.root = Kind::source_tree, .is_ignored = true, .reference = Reference::likely};
  EXPECT_EQ(rule_for(file), Rule::ignored);
  file.reference = Reference::certain;
  EXPECT_EQ(rule_for(file), std::nullopt);
  EXPECT_EQ(rule_for({.root = Kind::source_tree, .is_ignored = true, .in_named_folder = true}),
            std::nullopt);
}

TEST(Rules, OnlyAnImportedRootIsNarrowedToItsPackage) {
  EXPECT_EQ(by_root({.is_imported = false}, Rule::not_imported), ".....x");
}

TEST(Rules, ABundleInAProjectNeedsASureReference) {
  EXPECT_EQ(
      by_root({.content = Content::bundle, .reference = Reference::possible}, Rule::unreferenced),
      "...xx.");
  EXPECT_EQ(by_root({.content = Content::bundle, .is_named = true}, Rule::unreferenced), "......");
}

TEST(Rules, TheHostsLibrariesAndSpecialFilesNeverCome) {
  for (const auto& [content, rule] : {std::pair{Content::driver, Rule::driver},
                                      {Content::host_library, Rule::host_library},
                                      {Content::special, Rule::special_file}}) {
    EXPECT_EQ(
        by_root({.content = content, .is_named = true, .reference = Reference::certain}, rule),
        "xxxxxx");
  }
}

}  // namespace
}  // namespace kpack
