#include "support.hpp"

#include <cstdint>
#include <stdexcept>

#include "base/files.hpp"
#include "base/path.hpp"

namespace kpack::fuzz {

std::string at(std::string_view name) {
  static const ScratchFolder folder("");
  return join_path(folder.path(), name);
}

std::string put(std::string_view name, std::string_view bytes) {
  remove_tree(at(name));
  Fd::open(at(name), O_WRONLY | O_CREAT).write(bytes);
  return at(name);
}

std::pair<std::string_view, std::string_view> cut(std::string_view input, std::string_view mark) {
  const auto place = input.find(mark);
  if (place == std::string_view::npos) return {input, {}};
  return {input.substr(0, place), input.substr(place + mark.size())};
}

void require(bool holds, std::string_view what) {
  if (!holds) throw std::logic_error(std::string(what));
}

}  // namespace kpack::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kpack::fuzz;
  may_refuse([&] { try_input({reinterpret_cast<const char*>(data), size}); });
  return 0;
}
