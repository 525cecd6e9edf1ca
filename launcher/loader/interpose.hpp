// Helps the redirector to replace libc's functions without using libc's declarations, which vary
// with its version and with feature macros. That is possible because every argument of those
// functions is an integer or a pointer, and so is passed as one word.
#pragma once

#include <dlfcn.h>

#include <atomic>
#include <cerrno>
#include <type_traits>

#include "loader/run_table.hpp"
#include "loader/system_calls.hpp"
#include "loader/translate.hpp"

namespace kpack::loader {

// The next definition of a function after the redirector's. It is in libc, or in another library
// that replaces libc's functions, such as a sanitizer.
class NextFunction {
 public:
  // Give a `version` if libc has several, because before glibc 2.36 dlsym(RTLD_NEXT) returns the
  // oldest.
  constexpr explicit NextFunction(const char* name, const char* version = nullptr)
      : name_(name), version_(version) {}

  void* find() {
    if (function_ == nullptr && version_ != nullptr) function_ = dlvsym(RTLD_NEXT, name_, version_);
    if (function_ == nullptr) function_ = dlsym(RTLD_NEXT, name_);
    return function_;
  }

  // Calls the function, or fails with ENOSYS if the libc is too old to have it.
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

// Returns whether the process is part of a run. The table is loaded here on first use, because
// another library's constructor may open a file before the redirector's has run.
inline bool is_in_run() {
  return run_table() != nullptr || load_run_table(environ);
}

// Gives a system call's `result` as libc does.
inline long with_errno(long result) {
  if (result >= 0 || result < -4095) return result;
  errno = static_cast<int>(-result);
  return -1;
}

}  // namespace kpack::loader

// Begins the definition of a function that is exported as `name`. Its C++ name is different, so
// that it cannot clash with libc's declaration.
#define KPACK_EXPORT(result, name, parameters)                                   \
  [[gnu::visibility("default")]] result interposed_##name parameters asm(#name); \
  result interposed_##name parameters

// Exports `name`, whose body is `call`. The body can reach the real function as `next`.
#define KPACK_WRAP(result, name, version, parameters, call) \
  KPACK_EXPORT(result, name, parameters) {                  \
    is_in_run();                                            \
    static constinit NextFunction next(#name, version);     \
    return call;                                            \
  }
