#include <atomic>

#include "base/bytes.hpp"
#include "base/files.hpp"
#include "base/parallel.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "base/wire.hpp"
#include "support.hpp"

namespace kpack {
namespace {

using namespace std::string_view_literals;

TEST(Text, VersionsCompareAsNumbers) {
  EXPECT_TRUE(is_older_version("2.9", "2.17"));
  EXPECT_TRUE(is_older_version("3.4.9", "3.4.30"));
  EXPECT_TRUE(is_older_version("3.4", "3.4.1"));
  EXPECT_TRUE(is_older_version("", "2.12"));
  EXPECT_FALSE(is_older_version("2.36", "2.36"));
  EXPECT_FALSE(is_older_version("14.0.0", "7.0.0"));
}

TEST(Text, PrintableEscapesWhatXmlForbids) {
  EXPECT_EQ(printable("é\t漢\r\n😀"), "é\t漢\n😀");
  EXPECT_EQ(printable("a\0\x1b\r"sv), R"(a\x00\x1b\x0d)");
  EXPECT_EQ(printable("\xc0\x80"), R"(\xc0\x80)");          // Overlong.
  EXPECT_EQ(printable("\xed\xa0\x80"), R"(\xed\xa0\x80)");  // A surrogate.
  EXPECT_EQ(printable("\xef\xbf\xbf"), R"(\xef\xbf\xbf)");  // Not a character.
  EXPECT_EQ(printable("\xe6\xbc"), R"(\xe6\xbc)");          // Cut short.
}

TEST(Text, SizesAndCounts) {
  EXPECT_EQ(human_size(999), "999 B");
  EXPECT_EQ(human_size(999'999), "1.0 MB");
  EXPECT_EQ(human_size(8'600'000'000), "8.6 GB");
  EXPECT_EQ(some_of({"a", "b", "c"}, 2), "a, b and 1 more");
}

TEST(Text, ShellQuoteLeavesNothingToExpand) {
  EXPECT_EQ(shell_quote("math/blas::Gemm.Small"), "math/blas::Gemm.Small");
  EXPECT_EQ(shell_quote("it's $x"), R"('it'\''s $x')");
  EXPECT_EQ(shell_quote(""), "''");
}

TEST(Path, WithinComparesWholeComponents) {
  EXPECT_TRUE(is_within("a/b", "a"));
  EXPECT_TRUE(is_within("a", "a"));
  EXPECT_TRUE(is_within("/a", "/"));
  EXPECT_FALSE(is_within("ab", "a"));
}

TEST(ByteView, RefusesToReadPastTheEnd) {
  const ByteView view("abcd");
  EXPECT_EQ(view.read<std::uint16_t>(2), 0x6463);
  EXPECT_THROW(static_cast<void>(view.read<std::uint16_t>(3)), Error);
  EXPECT_THROW(static_cast<void>(view.slice(2, ~std::uint64_t{0})), Error);
  EXPECT_THROW(static_cast<void>(view.c_string(0)), Error);
}

TEST(Parallel, DoesEachItemOnceAndPassesErrorsOn) {
  std::vector<std::atomic<int>> done(1000);
  parallel_for(done.size(), [&](std::size_t item, std::size_t /*worker*/) { ++done[item]; });
  for (const auto& count : done) EXPECT_EQ(count, 1);

  const auto fail = [](std::size_t item, std::size_t /*worker*/) {
    if (item == 7) throw Error("seven");
  };
  EXPECT_EQ(error_of([&] { parallel_for(1000, fail); }), "seven");
}

using Files = InFolder;

TEST_F(Files, AnAtomicFileAppearsOnlyByCommit) {
  const std::string path = put("file", "old");
  AtomicFile(path, 0644).file().write("dropped");
  AtomicFile file(path, 0644);
  file.file().write("new");
  EXPECT_EQ(read_file(path), "old");
  file.commit();
  EXPECT_EQ(read_file(path), "new");
  EXPECT_EQ(list_folder(at("")), Strings{"file"});
}

TEST_F(Files, TheTightestCgroupQuotaCounts) {
  const auto write = [&](const std::string& name, const char* text) {
    make_folders(parent_of(at(name)));
    static_cast<void>(put(name, text));
  };
  write("a/cpu.max", "250000 100000\n");
  write("a/b/cpu.max", "max 100000\n");
  write("a/c/cpu.max", "50000 100000\n");
  write("cpu/cpu.cfs_quota_us", "400000\n");
  write("cpu/cpu.cfs_period_us", "100000\n");
  write("cpu/free/cpu.cfs_quota_us", "-1\n");
  const std::string top = normal_path(at(""));
  EXPECT_EQ(cgroup_quota("0::/a/b\n", top), 3U);
  EXPECT_EQ(cgroup_quota("0::/a/c\n", top), 1U);
  EXPECT_EQ(cgroup_quota("0::/\n", top), std::nullopt);
  EXPECT_EQ(cgroup_quota("3:cpuset:/a\n0::/../../a\n", top), std::nullopt);
  EXPECT_EQ(cgroup_quota("2:cpu,cpuacct:/free\n", top), 4U);
  EXPECT_EQ(cgroup_quota("2:cpu,cpuacct:/docker/of-the-host\n", top), 4U);
}

TEST_F(Files, RemovingATreeFollowsNoLink) {
  const std::string kept = put("kept/file", "x");
  chmod(parent_of(put("tree/locked/file", "x")).c_str(), 0);
  make_link(at("kept"), at("tree/link"));
  remove_tree(at("tree"));
  EXPECT_EQ(list_folder(at("")), Strings{"kept"});
  EXPECT_TRUE(is_file(kept));
}

TEST(Wire, CarriesAnyBytesInShortLinesAndNoticesAChange) {
  std::mt19937 random(1);
  for (std::size_t size = 0; size < 3000; size += 1 + size / 4) {
    const std::string sent = random_bytes(random, size);
    std::string received;
    wire::Lines().read(wire::encode(wire::Kind::data, sent), [&](std::string_view line) {
      EXPECT_LT(line.size(), 1000U);
      received += wire::decode(line).value().bytes;
      std::string corrupted(line);
      corrupted[8] ^= 1;
      EXPECT_TRUE(contains(error_of([&] { wire::decode(corrupted); }), "garbled"));
    });
    EXPECT_EQ(received, sent);
  }
}

}  // namespace
}  // namespace kpack
