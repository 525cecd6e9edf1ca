#include "sources/kernel_repository/toolchain.hpp"

#include "base/format.hpp"
#include "process/spawn.hpp"
#include "sources/cmake/build_tree.hpp"

namespace kpack {
namespace {

// Returns one CMake argument that hands the compiler exactly `flags`. Without SHELL:, CMake would
// drop the second -Xptxas of two. A backslash keeps any character from meaning something.
std::string as_options(const Strings& flags) {
  std::string line = "SHELL:";
  for (const auto& flag : flags) {
    for (const char c : flag) {
      if (contains(" \t\"'\\;$<>", std::string_view(&c, 1))) line += '\\';
      line += c;
    }
    line += ' ';
  }
  return cmake_quote(line);
}

}  // namespace

std::string Toolchain::compile(const Unit& unit, const std::string& name) const {
  Strings options = unit.flags;
  if (unit.source.ends_with(".c"))
    std::erase_if(options, [](const auto& flag) { return flag.starts_with("-std=c++"); });
  for (const auto& folder : unit.includes) options.push_back("-I" + folder);
  return sformat(
      "add_library({0} OBJECT {1})\nset_property(SOURCE {1} PROPERTY OBJECT_DEPENDS {2})\n"
      "target_compile_options({0} PRIVATE {3})\ntarget_link_libraries(extension PRIVATE {0})\n",
      name, cmake_quote(unit.source), cmake_quote(unit.stamp), as_options(options));
}

std::string first_program(const Strings& candidates) {
  for (const auto& name : candidates) {
    if (auto path = find_program(name, Environment::inherited())) return *path;
  }
  return {};
}

}  // namespace kpack
