// Finds the tags with which a CTest test reports values and files in its output:
//
//   <CTestMeasurement type="numeric/double" name="score">28.3</CTestMeasurement>
//   <CTestMeasurementFile type="image/png" name="TestImage">out.png</CTestMeasurementFile>
//   <CTestDetails>too slow</CTestDetails>
//   <CTestLabel>fp16</CTestLabel>
//
// The first two may also be spelt with "Dart" for "CTest".
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "frameworks/outcome.hpp"

namespace kpack {

struct Measurement {
  Property property;
  bool is_file = false;  // The value is the path of a file to attach.
};

class MeasurementReader {
 public:
  static constexpr std::size_t longest_tag = std::size_t{1024} * 1024;

  // Returns whether the tests that `build_system` declares may print these tags.
  static bool applies_to(std::string_view build_system) { return build_system == "CTest"; }

  // Takes the next piece of output. Calls `take` for each tag that ends in the piece, with the
  // offset of that end in the piece.
  void read(std::string_view output, const std::function<void(std::size_t, Measurement)>& take);
  // Whether a tag was left out for being longer than `longest_tag`.
  [[nodiscard]] bool has_dropped() const { return has_dropped_; }

 private:
  std::string pending_;                 // The output that may still be part of a tag.
  std::size_t searched_ = 0;            // The search of `pending_` goes on from here.
  std::optional<std::size_t> opening_;  // Where the unfinished tag starts in `pending_`.
  bool is_too_long_ = false;            // The unfinished tag has been given up.
  bool has_dropped_ = false;
};

}  // namespace kpack
