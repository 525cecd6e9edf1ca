#include "libraries/glibc.hpp"

#include <algorithm>

#include "base/path.hpp"

namespace kpack {

const Strings& glibc_libraries() {
  static const Strings names{
      "libc.so.6",
      "libm.so.6",
      "libmvec.so.1",          // Vectorised libm.
      "libdl.so.2",            // Empty since 2.34, but libcuda names it,
      "libpthread.so.0",       // and this,
      "librt.so.1",            // and this.
      "libutil.so.1",          // MPI and Python name it.
      "libanl.so.1",           // Asynchronous name lookup.
      "libresolv.so.2",        // Kerberos and NSS modules name it.
      "libnsl.so.1",           // Old vendor libraries name it.
      "libBrokenLocale.so.1",  // Old X libraries name it.
      "libnss_files.so.2",     // libc opens these four for getpwuid and getaddrinfo.
      "libnss_dns.so.2",
      "libnss_compat.so.2",
      "libnss_hesiod.so.2",
      "libthread_db.so.1",       // gdb needs the one that matches, to see threads.
      "libc_malloc_debug.so.0",  // For MALLOC_CHECK_, by LD_PRELOAD.
  };
  return names;
}

bool is_glibc_library(const std::string& name) {
  const Strings& names = glibc_libraries();
  return std::find(names.begin(), names.end(), name_of(name)) != names.end();
}

}  // namespace kpack
