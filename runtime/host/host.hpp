// What the target has, learnt by reading files and running nothing.
#pragma once

#include <map>
#include <string>

#include "base/environment.hpp"
#include "base/text.hpp"
#include "host/host_python.hpp"

namespace kpack {

struct HostLibrary {
  std::string path;
  std::string version;
};

struct Host {
  std::string name;
  std::string kernel;  // The kernel's release.
  std::string machine;
  std::string boot_id;
  std::string glibc_version;  // "" on a host with no glibc, where the next three are empty too.
  std::string loader;
  std::string glibc_folder;
  std::map<std::string, HostLibrary> compiler_runtimes;  // libstdc++ and libgcc_s, by SONAME.
  Strings library_folders;  // The folders of the system's and the drivers' libraries.
  Strings library_path;     // The absolute paths in the tests' LD_LIBRARY_PATH.
  std::string ld_cache;     // The bytes of /etc/ld.so.cache.

  // For a lean bundle: the usable toolkit libraries by SONAME, the copies that were rejected as too
  // old, and the folders in which the usable libraries look for one another.
  std::map<std::string, HostLibrary> toolkit;
  std::map<std::string, HostLibrary> too_old;
  Strings toolkit_folders;

  HostPython python;  // Only for a bundle that uses the host's Python.
};

// `environment` is the one that the tests will get.
Host examine_host(const Environment& environment);

}  // namespace kpack
