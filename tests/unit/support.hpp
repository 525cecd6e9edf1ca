#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <random>
#include <string>

#include "bundle/writer.hpp"

namespace kpack {

// Gives each test an empty folder.
class InFolder : public testing::Test {
 protected:
  InFolder();
  ~InFolder() override;

  [[nodiscard]] std::string at(std::string_view name) const;
  // Both give the file's path.
  [[nodiscard]] std::string put(std::string_view name, std::string_view bytes) const;
  // The folders above the files come by themselves.
  [[nodiscard]] std::string pack(std::string_view name,
                                 const std::map<std::string, std::string>& files) const;

 private:
  std::string folder_;
};

std::string random_bytes(std::mt19937& random, std::size_t size);

// What the Error that the action throws says, or "no error".
std::string error_of(const std::function<void()>& action);

}  // namespace kpack
