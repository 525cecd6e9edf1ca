#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bundle/bundle.hpp"
#include "bundle/progress.hpp"

namespace kpack {

struct UnpackJob {
  const Entry* entry = nullptr;
  std::string path;  // The destination, which must not exist yet.
  // Called on a worker thread with the open file, once all of the file is written and verified. The
  // file is closed afterwards if it is still open. With no callback, the file gets the entry's
  // mode.
  std::function<void(Fd&)> finish;
};

// Writes the file of each of `jobs` from `bundle`, on every core. Each frame is read at most once.
void unpack(const Bundle& bundle, const std::vector<UnpackJob>& jobs,
            const Progress& progress = {});

}  // namespace kpack
