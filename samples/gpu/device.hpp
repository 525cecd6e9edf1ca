// The little of a GPU runtime that the samples need. cuda/ and hip/ each implement it.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "common/reference.hpp"

namespace sample {

// Why no device can be used, or "" if one can.
std::string missing_device();

// Errors throw.
class DeviceArray {
 public:
  explicit DeviceArray(const Floats& values);
  [[nodiscard]] float* data() const { return memory_.get(); }
  // Waits for the kernels that were launched.
  [[nodiscard]] Floats download() const;

 private:
  struct Free {
    void operator()(float* memory) const;
  };
  std::unique_ptr<float, Free> memory_;
  std::size_t count_;
};

}  // namespace sample
