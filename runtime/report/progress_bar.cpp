#include "report/progress_bar.hpp"

#include <chrono>
#include <utility>

#include "base/format.hpp"
#include "base/text.hpp"
#include "report/terminal.hpp"

namespace kpack {

Progress progress_bar(std::string label, bool only_if_slow) {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  constexpr std::uint64_t width = 30;

  return [label = std::move(label), due = Clock::now() + (only_if_slow ? 500ms : 0ms)](
             std::uint64_t done, std::uint64_t total) mutable {
    if (Clock::now() < due || total == 0) return;
    due = Clock::now() + 100ms;
    const std::uint64_t filled = width * done / total;
    show_status(sformat("{} [{}{}] {:3}%  {} of {}", label, std::string(filled, '#'),
                        std::string(width - filled, '.'), 100 * done / total, human_size(done),
                        human_size(total)));
  };
}

}  // namespace kpack
