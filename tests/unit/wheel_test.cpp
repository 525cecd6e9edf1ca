#include "output/wheel.hpp"

#include "support.hpp"

namespace kpack {
namespace {

TEST(Wheel, VersionsTakeTheirNormalForm) {
  for (const auto& [typed, normal] : {std::pair{"1.0.0", "1.0.0"},
                                      {" V2026.01.05 ", "2026.1.5"},
                                      {"0!1", "1"},
                                      {"2!1.0-alpha", "2!1.0a0"},
                                      {"1.0.beta_2", "1.0b2"},
                                      {"1.0preview3", "1.0rc3"},
                                      {"1.0c1-4", "1.0rc1.post4"},
                                      {"1.0rev", "1.0.post0"},
                                      {"1.0-r2-dev", "1.0.post2.dev0"},
                                      {"1.2.3+git0a1b2c3.dirty", "1.2.3+git0a1b2c3.dirty"},
                                      {"1+Nightly-007", "1+nightly.7"}}) {
    EXPECT_EQ(python_version(typed).value_or("none"), normal);
  }
  for (const char* text : {"", "nightly", "1.", "1.0+", "1.0+a+b", "1.0-final", "1\n2"})
    EXPECT_FALSE(python_version(text)) << text;
}

TEST(Wheel, IsNamedForItsToolkitsOnce) {
  Manifest manifest{.name = "Fast--Tests", .version = "1"};
  manifest.gpu.toolkits.keep_newer("amd", "6.4");
  EXPECT_EQ(name_wheel(manifest, aarch64).file_name(),
            "fast_tests_rocm6-1-py3-none-"
            "manylinux2014_aarch64.manylinux_2_17_aarch64.musllinux_1_1_aarch64.whl");
  manifest.name = "fast-rocm6";
  EXPECT_EQ(name_wheel(manifest, aarch64).project, "fast_rocm6");
}

}  // namespace
}  // namespace kpack
