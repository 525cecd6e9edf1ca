#include "run/selection.hpp"

#include "support.hpp"

namespace kpack {
namespace {

bool evaluates_true(std::string_view text) {
  return Expression(text).evaluate([](const std::string& word) { return word == "t"; });
}

TEST(Expression, NotBindsTighterThanAndAndAndThanOr) {
  for (const char* text : {"", " ", "t", "not f", "t or f and f", "not t or t", "not not t",
                           "not(t and f)", "f and f or t"}) {
    EXPECT_TRUE(evaluates_true(text)) << text;
  }
  for (const char* text : {"f", "not t", "(t or f) and f", "not f and f", "nott", "t\tand\nf"}) {
    EXPECT_FALSE(evaluates_true(text)) << text;
  }
}

TEST(Expression, ErrorsGiveTheColumn) {
  const std::map<std::string, std::string> columns{
      {"a b", "3"},  {"a and", "6"}, {"(a", "3"},     {"a)", "2"},
      {"or a", "1"}, {"()", "2"},    {"not a*", "5"}, {std::string(999, '('), "202"}};
  for (const auto& bad : columns) {
    EXPECT_TRUE(error_of([&] { evaluates_true(bad.first); }).ends_with("at column " + bad.second))
        << bad.first;
  }
}

bool chooses(SelectionOptions options) {
  return !Selection(std::move(options))
              .select({"math/blas", &gtest_framework()}, {{"Gemm.Small/0", {"Needs GPU"}}})
              .empty();
}

TEST(Selection, AnIdCoversWholeParts) {
  const auto selects = [](const char* id) { return chooses({.ids = {id}}); };
  for (const char* id : {"math", "math/", "./math/blas", "math/blas::", "math/blas::Gemm",
                         "math/blas::Gemm.Small", "math/blas::Gemm.Small/0"}) {
    EXPECT_TRUE(selects(id)) << id;
  }
  for (const char* id : {"", "mat", "blas", "math/blas::Gem", "math/blas::Gemm.Small/01"}) {
    EXPECT_FALSE(selects(id)) << id;
  }
  EXPECT_FALSE(IdSet({"a_test"}).find("a_test.sh"));
}

TEST(Selection, KeywordsIgnoreCaseAndSeeTheSuite) {
  EXPECT_TRUE(chooses({.keywords = "BLAS and gemm.sm"}));
  EXPECT_FALSE(chooses({.ids = {"other"}, .keywords = "gemm"}));
}

TEST(Selection, LabelsAreWholeWords) {
  EXPECT_TRUE(chooses({.labels = "needs_gpu and GTEST"}));
  EXPECT_FALSE(chooses({.labels = "gpu"}));
}

// A case's shard must not change between releases, or their reports could not be compared.
TEST(Selection, ACaseKeepsItsShard) {
  std::string shards;
  for (std::size_t count = 2; count <= 9; ++count) {
    for (std::size_t index = 1; index <= count; ++index) {
      if (chooses({.shard = {index, count}})) shards += std::to_string(index);
    }
  }
  EXPECT_EQ(shards, "23236169");
}

}  // namespace
}  // namespace kpack
