// Which glibc, libstdc++ and libgcc_s a packed program gets: ours, or the host's.
//
// The tests need libraries at least as new as ours, and the host's driver needs them at least as
// new as the host's. So the newer wins, and a tie goes to ours, with which the tests were built.
// MPI and its like are the host's wherever it has them.
#pragma once

#include <map>
#include <string>

#include "bundle/manifest.hpp"
#include "host/host.hpp"

namespace kpack {

struct LibraryChoice {
  bool host_glibc = false;
  // The bindings that are not to be ours, by their paths, with the host's file or "" where ld.so is
  // left to search.
  std::map<std::string, std::string> from_host;
};

LibraryChoice choose_libraries(const LibrarySet& set, const Host& host);

}  // namespace kpack
