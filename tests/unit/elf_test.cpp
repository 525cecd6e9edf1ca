#include <gnu/libc-version.h>

#include "base/files.hpp"
#include "base/path.hpp"
#include "elf/ld_cache.hpp"
#include "elf/system_libraries.hpp"
#include "model/elf_file.hpp"
#include "support.hpp"

namespace kpack {
namespace {

using Elf = InFolder;

std::string system_library(std::string_view name) {
  return std::string(LdCache(read_ld_cache()).find(name));
}

TEST_F(Elf, GlibcVersionIsTheOneThatGlibcGives) {
  EXPECT_EQ(glibc_version(system_library("libc.so.6")), gnu_get_libc_version());
  EXPECT_EQ(glibc_version(put("text", "GNU C Library release version 9.9")), "");
  EXPECT_EQ(glibc_version(at("missing")), "");
}

TEST_F(Elf, CompilerRuntimesHaveVersions) {
  EXPECT_TRUE(is_older_version(
      "3.4.28", compiler_runtime_version("libstdc++.so.6", system_library("libstdc++.so.6"))));
  EXPECT_TRUE(is_older_version(
      "4.8.0", compiler_runtime_version("libgcc_s.so.1", system_library("libgcc_s.so.1"))));
}

TEST_F(Elf, ALibraryThatCanBeRunIsStillALibrary) {
  ElfFiles files;
  EXPECT_EQ(files.read(system_library("libc.so.6")).type, ElfFile::Type::library);
  EXPECT_EQ(files.read("/proc/self/exe").type, ElfFile::Type::program);
}

TEST_F(Elf, ATruncatedCacheGivesTheRightPathOrNone) {
  const std::string cache = read_ld_cache();
  const std::string whole = system_library("libm.so.6");
  ASSERT_EQ(name_of(whole), "libm.so.6");
  for (std::size_t size = 0; size < cache.size(); size += 1 + size / 50) {
    const std::vector<char> cut(cache.begin(), cache.begin() + static_cast<std::ptrdiff_t>(size));
    const auto found = LdCache({cut.data(), cut.size()}).find("libm.so.6");
    EXPECT_TRUE(found.empty() || found == whole) << size;
  }
}

// This test checks the error messages. In a sanitizer build, it also detects bad memory accesses.
TEST_F(Elf, AMangledFileIsReadOrCalledBroken) {
  const std::string good = read_file(system_library("libdl.so.2"));
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string bad = good;
    for (int i = 0; i < 8; ++i) {
      bad[random() % (i == 0 ? 700 : bad.size())] = static_cast<char>(random());
    }
    const std::string path = put("bad.so", bad);
    const std::string error =
        error_of([&] { static_cast<void>(ElfFiles().read(path).first_text_held({"mark"})); });
    ASSERT_TRUE(error == "no error" || contains(error, "bad.so is a broken ELF file")) << error;
    refused += error != "no error" ? 1 : 0;
    glibc_version(path);
  }
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace kpack
