#pragma once

#include <functional>
#include <string>

namespace kpack {

using Logger = std::function<void(const std::string& line)>;

// Where the packer's stages send what the user should read. By default the lines are dropped.
struct Diagnostics {
  Logger say = [](const std::string& /*line*/) {};
  Logger warn = [](const std::string& /*line*/) {};
};

}  // namespace kpack
