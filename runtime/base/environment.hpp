#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace kpack {

// Before the name of a copy of one of the host's Python variables. The audit module and
// launcher/python know it too.
constexpr const char* host_variable_prefix = "KPACK_HOST_";

// A list of NAME=VALUE, as a program receives it.
class Environment {
 public:
  static Environment inherited();

  // An empty value counts as none.
  [[nodiscard]] std::optional<std::string> get(std::string_view name) const;
  // Here it does not.
  [[nodiscard]] std::optional<std::string> find(std::string_view name) const;
  void set(std::string_view name, std::string_view value);
  void unset(std::string_view name);
  [[nodiscard]] const Strings& entries() const { return entries_; }

 private:
  Strings entries_;
};

}  // namespace kpack
