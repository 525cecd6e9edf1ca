#pragma once

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>

namespace sample {

// One of those that `kpack bundle --kernels` provides. In place, it lies where the build put it.
inline std::string read_kernel_file(const std::string& name) {
  const char* folder = std::getenv("KPACK_KERNEL_DIR");
  const std::string path = std::string(folder != nullptr ? folder : "../../kernels") + "/" + name;
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

}  // namespace sample
