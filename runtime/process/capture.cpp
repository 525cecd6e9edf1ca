#include "process/capture.hpp"

#include <poll.h>

#include <array>
#include <chrono>
#include <csignal>

#include "base/format.hpp"

namespace kpack {

Captured run_captured(const Command& command, double seconds, std::size_t most_output) {
  constexpr int poll_interval_ms = 50;
  std::signal(SIGCHLD, SIG_DFL);  // With SIGCHLD ignored, the child would leave no exit status.
  const auto began = std::chrono::steady_clock::now();
  Child child(command);
  Captured captured;
  for (;;) {
    std::array<pollfd, 2> watched{{{child.output(), POLLIN, 0}, {child.news(), POLLIN, 0}}};
    poll(watched.data(), watched.size(), child.ending() ? 0 : poll_interval_ms);
    const bool had_ended = child.ending().has_value();
    const std::string_view bytes = child.read_output();
    const bool full = captured.output.size() > most_output;
    if (!full) captured.output += bytes;
    if (had_ended && (bytes.empty() || full)) break;
    if (watched[1].revents != 0) child.read_news();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - began;
    if (seconds > 0 && elapsed.count() > seconds) break;
  }
  captured.ending = child.ending().value_or(
      Ending{Ending::Kind::timed_out, 0, sformat("the timeout of {} s", seconds)});
  return captured;
}

}  // namespace kpack
