// For a program that links a library which is not yet installed, libtool writes a shell script
// under the program's name. That wrapper starts the real program, in .libs, with the build's
// libraries.
#pragma once

#include <optional>
#include <string>

namespace kpack {

struct LibtoolWrapper {
  // Reads the file at `path`. Returns nullopt if the file is no wrapper.
  static std::optional<LibtoolWrapper> at(const std::string& path);
  // Returns the wrapper that starts `program`, such as tests/fft for tests/.libs/fft.
  static std::optional<LibtoolWrapper> of_program(const std::string& program);

  std::string program;       // As in tests/.libs/fft, or tests/.libs/lt-fft if it is linked again.
  std::string library_path;  // The folders that go first on LD_LIBRARY_PATH, joined by colons.
  // The wrapper has yet to link `program`, which it does with the compiler when it is next started.
  bool must_relink = false;
};

}  // namespace kpack
