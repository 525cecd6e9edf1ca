// Chooses between the packed and the host's glibc, libstdc++ and libgcc_s.
//
// The tests need libraries at least as new as the packed ones, and the host's driver needs them at
// least as new as the host's. So the newer wins, and a tie goes to the packed library, with which
// the tests were built. Site libraries, such as MPI, come from the host wherever it has them.
#pragma once

#include <map>
#include <string>

#include "bundle/manifest.hpp"
#include "host/host.hpp"

namespace kpack {

struct LibraryChoice {
  bool host_glibc = false;
  // Maps the path of each packed library that is replaced to the host's file, or to "" where ld.so
  // is left to search.
  std::map<std::string, std::string> from_host;
};

LibraryChoice choose_libraries(const LibrarySet& set, const Host& host);

}  // namespace kpack
