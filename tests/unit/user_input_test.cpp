#include "base/user_input.hpp"

#include "support.hpp"

namespace kpack {
namespace {

std::string random_text(std::mt19937& random, std::string_view letters) {
  std::string text(random() % 7, ' ');
  for (char& c : text) c = letters[random() % letters.size()];
  return text;
}

TEST(ShellWords, UndoesQuoting) {
  EXPECT_EQ(shell_words(R"( a\ b  "c \"d\" \e" '' $f)"), (Strings{"a b", R"(c "d" \e)", "", "$f"}));
  EXPECT_FALSE(shell_words("a 'b"));
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    const Strings parts{random_text(random, "a '\"\\$\n"), random_text(random, "a '\"\\$\n")};
    ASSERT_EQ(shell_words(shell_quote(parts[0]) + " " + shell_quote(parts[1])), parts);
  }
}

TEST(Wildcards, AgreeWithFnmatch) {
  std::mt19937 random(2);
  for (int round = 0; round < 20000; ++round) {
    const std::string pattern = random_text(random, "ab*?");
    const std::string text = random_text(random, "ab*");
    ASSERT_EQ(matches_wildcards(pattern, text), matches_glob(pattern, text))
        << pattern << ' ' << text;
  }
  EXPECT_TRUE(matches_wildcards("a[0]\\", "a[0]\\"));
}

TEST(NearestMatch, TakesTheClosestOrNone) {
  const auto hint_for = [](const char* typed) {
    NearestMatch nearest(typed);
    for (const char* id : {"blas", "blas::Gemm.SmallBatch", "blas::Gemm.Small", "fft::Big"}) {
      nearest.offer(id);
    }
    return nearest.hint("see --list");
  };
  EXPECT_EQ(hint_for("gemm.smal"), "did you mean blas::Gemm.Small? Otherwise, see --list");
  EXPECT_EQ(hint_for("bls"), "did you mean blas? Otherwise, see --list");
  EXPECT_EQ(hint_for("convolution"), "see --list");
}

TEST(Sizes, NeedAUnit) {
  EXPECT_EQ(parse_size("0"), 0U);
  EXPECT_EQ(parse_size("5G"), 5'000'000'000U);
  EXPECT_EQ(parse_size(" 1.5 mb\r"), 1'500'000U);
  EXPECT_EQ(parse_size("2KiB"), 2048U);
  for (const char* text : {"", "20", "GB", "-1G", "1.2.3G", "5 gigs", ".G"})
    EXPECT_FALSE(parse_size(text)) << text;
}

}  // namespace
}  // namespace kpack
