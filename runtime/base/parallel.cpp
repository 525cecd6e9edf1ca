#include "base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <system_error>
#include <thread>
#include <vector>

namespace kpack {

void parallel_for(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto loop = [&](std::size_t worker) {
    try {
      for (std::size_t item = next++; item < count && !failed; item = next++) work(item, worker);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> threads;
    for (std::size_t worker = 1; worker < count && worker < usable_cores(); ++worker) {
      try {
        threads.emplace_back(loop, worker);
      } catch (const std::system_error&) {
        break;  // A process limit, or an old Docker that refuses clone3: use fewer threads.
      }
    }
    loop(0);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace kpack
