#include "cli/embedded.hpp"

#include "base/format.hpp"

#define KPACK_BYTES(name)                                         \
  extern "C" const char kpack_##name##_start, kpack_##name##_end; \
  static std::string_view name() {                                \
    return {&kpack_##name##_start, &kpack_##name##_end};          \
  }
#define KPACK_PROGRAM(name) KPACK_BYTES(own_##name) KPACK_BYTES(other_##name)

KPACK_PROGRAM(launcher)
KPACK_PROGRAM(shim)
KPACK_PROGRAM(audit)
KPACK_PROGRAM(preload)
KPACK_PROGRAM(probe)
KPACK_PROGRAM(redirector)
KPACK_BYTES(python)
KPACK_BYTES(launcher_notices)
KPACK_BYTES(packer_notices)
KPACK_BYTES(commit)

namespace kpack::embedded {

OwnFiles own_files() {
  OwnFiles files{.python = python(), .notices = launcher_notices()};
  files.programs[&own_cpu] = {own_launcher(), own_shim(),  own_audit(),
                              own_preload(),  own_probe(), own_redirector()};
  // The compiler assumes that two symbols never share an address, and would drop the test below.
  const volatile std::size_t size = other_launcher().size();
  if (size > 0) {
    files.programs[&other_cpu] = {other_launcher(), other_shim(),  other_audit(),
                                  other_preload(),  other_probe(), other_redirector()};
  }
  return files;
}

std::string notices() {
  return sformat("{}{}", launcher_notices(), packer_notices());
}

std::string version() {
  const bool has_both = own_files().programs.contains(&other_cpu);
  return sformat("kpack {} (commit {}), packs for {}{}{}", KPACK_VERSION, commit(), own_cpu.name,
                 has_both ? " and " : "", has_both ? other_cpu.name : "");
}

}  // namespace kpack::embedded
