#include "base/environment.hpp"

#include <unistd.h>

namespace kpack {
namespace {

bool defines(std::string_view entry, std::string_view name) {
  return entry.starts_with(name) && entry.substr(name.size()).starts_with('=');
}

}  // namespace

Environment Environment::inherited() {
  Environment environment;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    environment.entries_.emplace_back(*entry);
  }
  return environment;
}

std::optional<std::string> Environment::get(std::string_view name) const {
  auto value = find(name);
  return value != "" ? value : std::nullopt;
}

std::optional<std::string> Environment::find(std::string_view name) const {
  for (const auto& entry : entries_) {
    if (defines(entry, name)) return entry.substr(name.size() + 1);
  }
  return std::nullopt;
}

void Environment::set(std::string_view name, std::string_view value) {
  unset(name);
  entries_.push_back(std::string(name).append("=").append(value));
}

void Environment::unset(std::string_view name) {
  std::erase_if(entries_, [&](const std::string& entry) { return defines(entry, name); });
}

}  // namespace kpack
