#pragma once

#include <gtest/gtest.h>

#include <cstdlib>

#include "gpu/device.hpp"

namespace sample {

// Skips, with the runtime's reason, where there is no device. With SAMPLE_REQUIRE_GPU set, fails.
class OnDevice : public testing::Test {
 protected:
  void SetUp() override {
    const std::string reason = missing_device();
    if (reason.empty()) return;
    if (std::getenv("SAMPLE_REQUIRE_GPU") != nullptr) FAIL() << reason;
    GTEST_SKIP() << reason;
  }
};

}  // namespace sample
