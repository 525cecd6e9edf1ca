// For standing in front of libc's functions without its headers, whose declarations vary with its
// version and the build's macros. Every argument that the redirector meets fits a word.
#pragma once

#include <dlfcn.h>

#include <atomic>
#include <cerrno>
#include <type_traits>

#include "loader/path_map.hpp"
#include "loader/system_calls.hpp"

namespace kpack::loader {

// The function of that name in the next library, which is libc or stands in front of it too.
class Next {
 public:
  // Before glibc 2.36, dlsym(RTLD_NEXT) gives the oldest of several versions.
  constexpr explicit Next(const char* name, const char* version = nullptr)
      : name_(name), version_(version) {}

  void* find() {
    if (function_ == nullptr && version_ != nullptr) function_ = dlvsym(RTLD_NEXT, name_, version_);
    if (function_ == nullptr) function_ = dlsym(RTLD_NEXT, name_);
    return function_;
  }

  template <typename Result = long, typename... Arguments>
  Result call(Arguments... arguments) {
    if (void* function = find())
      return reinterpret_cast<Result (*)(Arguments..., ...)>(function)(arguments...);
    errno = ENOSYS;
    if constexpr (std::is_pointer_v<Result>) {
      return nullptr;
    } else {
      return -1;
    }
  }

 private:
  const char* name_;
  const char* version_;
  std::atomic<void*> function_ = nullptr;
};

}  // namespace kpack::loader

// Begins a function that the library exports as `name`.
#define KPACK_EXPORT(result, name, parameters)                                    \
  [[gnu::visibility("default")]] result in_front_of_##name parameters asm(#name); \
  result in_front_of_##name parameters
