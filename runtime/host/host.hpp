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
  std::string kernel;  // Its release.
  std::string machine;
  std::string boot_id;
  std::string glibc_version;  // "" on a host with no glibc, where the next three are empty too.
  std::string loader;
  std::string glibc_folder;
  std::map<std::string, HostLibrary> compiler_runtimes;  // libstdc++ and libgcc_s, by SONAME.
  Strings library_folders;  // Those with the system's libraries, or the driver.
  Strings library_path;     // The whole paths in the tests' LD_LIBRARY_PATH.
  std::string ld_cache;

  // For a lean bundle, by SONAME.
  std::map<std::string, HostLibrary> toolkit;
  std::map<std::string, HostLibrary> too_old;
  Strings toolkit_folders;

  HostPython python;  // For a bundle that uses it.
};

// The environment is the tests'.
Host examine_host(const Environment& environment);

}  // namespace kpack
