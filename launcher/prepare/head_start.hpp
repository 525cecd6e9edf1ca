// A GPU driver can take seconds to answer the probe, and a first run takes as long to unpack. So a
// child process fills the cache meanwhile. The child only saves time: the run checks the cache
// afterwards as always, and repeats and reports whatever went wrong.
//
// A thread would not do. A probe that was forked beside the thread would hold the thread's files
// open for writing, and a program in that state cannot be started.
#pragma once

#include <sys/types.h>

#include <functional>

#include "base/fd.hpp"
#include "base/parallel.hpp"

namespace kpack {

class HeadStart {
 public:
  // Calls `work` in a child process, if one can be started.
  explicit HeadStart(const std::function<void(const Progress&)>& work);
  HeadStart(const HeadStart&) = delete;
  HeadStart& operator=(const HeadStart&) = delete;
  // Kills the child if it is still at work.
  ~HeadStart();

  // Waits for the child, and passes on its progress.
  void finish(const Progress& progress);

 private:
  pid_t child_ = 0;
  Fd pipe_;
};

}  // namespace kpack
