#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace kpack {

// The prefix under which the host's own Python variables are copied, as in KPACK_HOST_PYTHONPATH.
// The audit module and launcher/python use the same prefix.
constexpr const char* host_variable_prefix = "KPACK_HOST_";

// A list of NAME=VALUE, as a program receives it.
class Environment {
 public:
  static Environment inherited();

  // Returns the value of `name`, or nullopt if the variable is unset or empty.
  [[nodiscard]] std::optional<std::string> get(std::string_view name) const;
  // Returns the value of `name`, even an empty value, or nullopt if the variable is unset.
  [[nodiscard]] std::optional<std::string> find(std::string_view name) const;
  void set(std::string_view name, std::string_view value);
  void unset(std::string_view name);
  [[nodiscard]] const Strings& entries() const { return entries_; }

 private:
  Strings entries_;
};

}  // namespace kpack
