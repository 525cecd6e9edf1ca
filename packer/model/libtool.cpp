#include "model/libtool.hpp"

#include <unistd.h>

#include "base/files.hpp"
#include "base/path.hpp"
#include "base/text.hpp"

namespace kpack {

std::optional<LibtoolWrapper> LibtoolWrapper::at(const std::string& path) {
  constexpr std::uint64_t heading = 600;
  if (!is_file(path) || access(path.c_str(), R_OK) != 0) return std::nullopt;
  const Fd file = Fd::open(path);
  const std::string start = file.read_at(0, std::min<std::uint64_t>(file.size(), heading));
  if (!start.starts_with("#!") || !contains(start, " - temporary wrapper script for "))
    return std::nullopt;

  LibtoolWrapper wrapper;
  std::string name;
  for (const auto& whole : split(read_file(path), "\n")) {
    const std::string line(trim(whole));
    const std::string value = line.substr(line.find('=') + 1);
    if (line.starts_with("program=")) name = replace_all(value, "'", "");
    if (line.starts_with("LD_LIBRARY_PATH=\""))
      wrapper.library_path = value.substr(1, value.rfind(":$LD_LIBRARY_PATH") - 1);
    wrapper.must_relink |= line.starts_with("program=lt-");
  }
  if (name.empty()) return std::nullopt;
  if (wrapper.library_path.starts_with('$')) wrapper.library_path.clear();
  wrapper.program = join_path(parent_of(real_path(path)), ".libs/" + name);
  const auto linked = status_of(wrapper.program);
  if (linked && modified_at(*linked) >= modified_at(file.status())) wrapper.must_relink = false;
  return wrapper;
}

std::optional<LibtoolWrapper> LibtoolWrapper::of_program(const std::string& program) {
  const std::string folder = parent_of(program);
  if (name_of(folder) != ".libs") return std::nullopt;
  const std::string name = name_of(program);
  auto wrapper = at(join_path(parent_of(folder), name));
  if (wrapper || !name.starts_with("lt-")) return wrapper;
  return at(join_path(parent_of(folder), name.substr(3)));
}

}  // namespace kpack
