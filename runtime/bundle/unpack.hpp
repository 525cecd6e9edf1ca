#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bundle/bundle.hpp"
#include "bundle/progress.hpp"

namespace kpack {

struct UnpackJob {
  const Entry* entry = nullptr;
  std::string path;  // Nothing is there yet.
  // Called on some thread, with the file open, once all of it is written and checked. The file is
  // closed afterwards, if this has not done so. Without it, the file gets the entry's mode.
  std::function<void(Fd&)> finish;
};

// Writes files on every core, reading each frame that holds a part of one just once.
void unpack(const Bundle& bundle, const std::vector<UnpackJob>& jobs,
            const Progress& progress = {});

}  // namespace kpack
