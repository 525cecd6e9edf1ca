#include "run/selection.hpp"

#include "support.hpp"

namespace kpack {
namespace {

bool holds(std::string_view text) {
  return Expression(text).evaluate([](const std::string& word) { return word == "t"; });
}

TEST(Expression, BindsAsPytestDoes) {
  for (const char* text : {"", " ", "t", "not f", "t or f and f", "not t or t", "not not t",
                           "not(t and f)", "f and f or t"}) {
    EXPECT_TRUE(holds(text)) << text;
  }
  for (const char* text : {"f", "not t", "(t or f) and f", "not f and f", "nott", "t\tand\nf"}) {
    EXPECT_FALSE(holds(text)) << text;
  }
}

TEST(Expression, ErrorsGiveTheColumn) {
  const std::map<std::string, std::string> columns{
      {"a b", "3"},  {"a and", "6"}, {"(a", "3"},     {"a)", "2"},
      {"or a", "1"}, {"()", "2"},    {"not a*", "5"}, {std::string(999, '('), "202"}};
  for (const auto& bad : columns) {
    EXPECT_TRUE(error_of([&] { holds(bad.first); }).ends_with("at column " + bad.second))
        << bad.first;
  }
}

TEST(Selection, AnIdCoversWholeParts) {
  const auto selects = [](const char* id) {
    return Selection({id}, "").select("math/blas", "Gemm.Small/0");
  };
  for (const char* id : {"math", "math/", "./math/blas", "math/blas::", "math/blas::Gemm",
                         "math/blas::Gemm.Small", "math/blas::Gemm.Small/0"}) {
    EXPECT_TRUE(selects(id)) << id;
  }
  for (const char* id : {"", "mat", "blas", "math/blas::Gem", "math/blas::Gemm.Small/01"}) {
    EXPECT_FALSE(selects(id)) << id;
  }
  EXPECT_FALSE(Selection({"a_test"}, "").select("a_test.sh", ""));
}

TEST(Selection, KeywordsIgnoreCaseAndSeeTheSuite) {
  EXPECT_TRUE(Selection({}, "BLAS and gemm.sm").select("math/blas", "Gemm.Small"));
  EXPECT_FALSE(Selection({"other"}, "gemm").select("math/blas", "Gemm.Small"));
}

}  // namespace
}  // namespace kpack
