#include "process/ending.hpp"

#include <sys/wait.h>

#include <cstring>

#include "base/format.hpp"

namespace kpack {

Ending Ending::from_wait_status(int status) {
  if (WIFSIGNALED(status)) return {Kind::signalled, WTERMSIG(status)};
  return {Kind::exited, WEXITSTATUS(status)};
}

std::string Ending::describe() const {
  switch (kind) {
    case Kind::exited:
      return sformat("exited with code {}", number);
    case Kind::signalled:
      return sformat("was killed by {} ({})", signal_name(number), strsignal(number));
    case Kind::not_started:
      return sformat("did not start ({})", reason);
    case Kind::timed_out:
      return sformat("ran past {}", reason);
    case Kind::stopped:
      break;
  }
  return sformat("was stopped by {}", reason);
}

std::string signal_name(int signal) {
  const char* name = sigabbrev_np(signal);
  return name != nullptr ? sformat("SIG{}", name) : sformat("signal {}", signal);
}

}  // namespace kpack
