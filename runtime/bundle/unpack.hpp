// Reading a bundle's payload: into the cache, into a folder of the user's, or only to verify it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/parallel.hpp"
#include "bundle/bundle.hpp"

namespace kpack {

struct UnpackJob {
  const Entry* entry = nullptr;
  std::string path;  // The destination, which must not exist yet.
  // Called on a worker thread with the open file, once all of the file is written and verified. The
  // file is closed afterwards if it is still open. With no callback, the file gets the entry's
  // mode and time.
  std::function<void(Fd&)> finish;
};

// Writes the file of each of `jobs` from `bundle`, on every core. Each frame is read at most once.
void unpack(const Bundle& bundle, const std::vector<UnpackJob>& jobs,
            const Progress& progress = {});

// Writes the files of `bundle`, as they were packed, into `folder`, which must be new or empty. A
// failure leaves the folder as it was before.
void extract(const Bundle& bundle, const std::string& folder, const Progress& progress = {});

// Verifies every frame and file of `bundle`, and throws Fault::damaged at a mismatch. Together with
// the checks made on opening, this covers every byte.
void verify(const Bundle& bundle, const Progress& progress = {});

}  // namespace kpack
