// Wraps a bundle as a wheel, by PyPA's "Binary distribution format". It is the wheel's one script.
#pragma once

#include <optional>
#include <string>

#include "bundle/manifest.hpp"
#include "elf/cpu.hpp"

namespace kpack {

struct WheelName {
  std::string project;  // As in a file's name: solver_tests_cu13.
  std::string version;
  Strings platforms;

  [[nodiscard]] std::string file_name() const;
};

// Returns the version `text` in PEP 440's normal form, or nullopt if pip would refuse it.
std::optional<std::string> python_version(const std::string& text);

// Throws for a name or a version that pip would refuse.
WheelName name_wheel(const Manifest& manifest, const Cpu& cpu);

void write_wheel(const WheelName& name, const std::string& bundle, const std::string& path);

}  // namespace kpack
