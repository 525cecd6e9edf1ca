// Records when each process of a run was alive, and which case it was seen to run, so that a file's
// time can name the test that wrote the file. All times are those of a FileClock.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <string>
#include <vector>

namespace kpack {

struct Lifetime {
  // A stretch of time during all of which the process was in one case.
  struct Sighting {
    std::string name;
    std::size_t number = 0;  // Position::cases_begun.
    std::int64_t first = 0;
    std::int64_t last = 0;
  };

  std::size_t process = 0;
  std::string title;  // The id of the process's only test, or else of its suite.
  std::int64_t began = 0;
  std::int64_t ended = std::numeric_limits<std::int64_t>::max();
  pid_t child = 0;  // The id of the runner's child, once that has ended.
  std::vector<Sighting> sightings;

  // Returns the case that was certainly running at `time`, or "".
  [[nodiscard]] std::string case_at(std::int64_t time) const;
};

class Timeline {
 public:
  // The result stays valid. The earlier processes of `worker` must have ended.
  Lifetime& add(std::size_t worker, Lifetime lifetime);
  // Returns the processes that may have been alive at `time`.
  [[nodiscard]] std::vector<const Lifetime*> alive_at(std::int64_t time) const;

 private:
  std::map<std::size_t, std::deque<Lifetime>> by_worker_;
};

}  // namespace kpack
