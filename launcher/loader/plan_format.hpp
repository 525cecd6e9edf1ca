// What the launcher appends to each dynamic program: the shim's path, and then the plan.
//
// The plan travels in the program so that it holds however the program is started: with an empty
// environment, through /proc/self/exe, or as a copy. Each record is a tag and a key, a NUL, a value
// and a NUL. The shim's path ends with a NUL too.
#pragma once

namespace kpack::loader {

enum class Tag : char {
  loader = 'L',        // The ld.so.
  audit_module = 'A',  // Ours.
  preloads = 'P',      // Names for LD_PRELOAD.
  tunables = 'T',      // For GLIBC_TUNABLES.
  search_path = 'H',   // Where to look for what is not packed, after the user's LD_LIBRARY_PATH.
  host_folders = 'F',  // Those of its folders that are to come after ld.so.cache too.

  runs = 'W',   // The folder that holds the trees of all runs.
  cache = 'K',  // The one that holds that.

  // The value is a path. A relative one starts at the program's folder.
  requester = 'Q',      // The next record holds only when this file asks.
  name = 'N',           // The key is what ld.so is asked for.
  searched_name = 'D',  // The same, unless the test's own LD_LIBRARY_PATH has such a file.
  ending = 'E',         // The key is the end of a path at which there is no file.
  folder = 'R',         // The key is a folder of the build machine, with a slash at its end.

  python = 'Y',         // The program is the packed Python.
  moved = 'M',          // The key is a path of the build machine, for the redirector.
  gconv = 'G',          // The folder of iconv's modules, if the glibc is ours.
  locales = 'C',        // The folder of our locales, which come first.
  spare_locales = 'S',  // The same, where the host's come first.
};

// A preloaded library goes by a bare name, since LD_PRELOAD cannot hold a space or a colon.
constexpr const char* preload_name = "kpack-preload.so";
constexpr const char* redirector_name = "kpack-redirect.so";

}  // namespace kpack::loader
