// The programs that kpack carries as bytes, from embedded.S.
#pragma once

#include <string_view>

extern "C" const char kpack_launcher_start, kpack_launcher_end;
extern "C" const char kpack_shim_start, kpack_shim_end;
extern "C" const char kpack_audit_start, kpack_audit_end;
extern "C" const char kpack_preload_start, kpack_preload_end;
extern "C" const char kpack_probe_start, kpack_probe_end;
extern "C" const char kpack_redirector_start, kpack_redirector_end;
extern "C" const char kpack_python_start, kpack_python_end;

namespace kpack::embedded {

inline std::string_view launcher() {
  return {&kpack_launcher_start, &kpack_launcher_end};
}

inline std::string_view shim() {
  return {&kpack_shim_start, &kpack_shim_end};
}

inline std::string_view audit_module() {
  return {&kpack_audit_start, &kpack_audit_end};
}

inline std::string_view preload() {
  return {&kpack_preload_start, &kpack_preload_end};
}

inline std::string_view probe() {
  return {&kpack_probe_start, &kpack_probe_end};
}

inline std::string_view redirector() {
  return {&kpack_redirector_start, &kpack_redirector_end};
}

inline std::string_view python() {
  return {&kpack_python_start, &kpack_python_end};
}

}  // namespace kpack::embedded
