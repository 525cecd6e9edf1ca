#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/fd.hpp"
#include "stacks/threads.hpp"

struct Dwfl;

namespace kpack::stacks {

struct Stack {
  // An address within the current instruction of each frame, starting with the innermost frame.
  std::vector<std::uint64_t> addresses;
  bool has_more = false;  // There are more frames than the limit.

  bool operator==(const Stack&) const = default;
};

// Walks the stacks of one stopped process with libdw. An Unwinder frees nothing, since it lives in
// a process of its own: see snapshot.hpp.
class Unwinder {
 public:
  // `id` is any living thread of the process, and `memory` is that thread's file "mem" in /proc.
  Unwinder(pid_t id, const Fd& memory);
  Unwinder(const Unwinder&) = delete;
  Unwinder& operator=(const Unwinder&) = delete;

  // Returns no frames for a thread without registers. kpack's own frames are left out.
  Stack unwind(const Thread& thread);
  // The process's programs and libraries. Those with a frame stay readable after the process ends.
  [[nodiscard]] Dwfl* modules() const { return modules_; }

 private:
  bool read_word(std::uint64_t address, std::uint64_t& word) const;
  void leave_bad_call(Stack& stack);

  const Fd& memory_;
  Dwfl* modules_;
  Thread current_;
};

}  // namespace kpack::stacks
