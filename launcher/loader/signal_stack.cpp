// A thread that has overflowed its stack can run the crash handler only on an alternate stack. So
// the redirector gives each thread a spare stack. A program that asks is told that the thread has
// none, and may install its own.
#include "loader/signal_stack.hpp"

#include <atomic>
#include <csignal>

#include "loader/interpose.hpp"

// Each is null unless the process has a sanitizer that follows threads.
extern "C" [[gnu::weak, gnu::visibility("default")]] void leak_sanitizer() asm("__lsan_disable");
extern "C" [[gnu::weak, gnu::visibility("default")]] void thread_sanitizer() asm("__tsan_init");

namespace kpack::loader {
namespace {

// The program's own handlers run on the spare stack too, if they have SA_ONSTACK. Only the pages
// that are used take memory.
constexpr std::size_t stack_size = std::size_t{256} * 1024;
constexpr std::size_t guard_size = std::size_t{64} * 1024;  // The largest size of a page.

constinit bool is_provided;
[[gnu::tls_model("initial-exec")]] constinit thread_local char* spare_stack;

char* map_stack() {
  char* guard = map(nullptr, guard_size + stack_size, PROT_NONE, MAP_ANONYMOUS | MAP_NORESERVE);
  if (guard == nullptr) return nullptr;
  if (system_call(SYS_mprotect, address_of(guard + guard_size), stack_size,
                  PROT_READ | PROT_WRITE) == 0)
    return guard + guard_size;
  system_call(SYS_munmap, address_of(guard), guard_size + stack_size);
  return nullptr;
}

void unmap_stack(char* stack) {
  system_call(SYS_munmap, address_of(stack - guard_size), guard_size + stack_size);
}

stack_t current_stack() {
  stack_t current{};
  system_call(SYS_sigaltstack, 0, address_of(&current));
  return current;
}

void use_spare_unless_taken() {
  if (spare_stack == nullptr || (current_stack().ss_flags & SS_DISABLE) == 0) return;
  const stack_t spare{spare_stack, 0, stack_size};
  system_call(SYS_sigaltstack, address_of(&spare), 0);
}

// Runs when a thread ends. If the thread ends inside a handler on `stack`, the stack must stay.
void free_spare(void* stack) {
  const stack_t none{nullptr, SS_DISABLE, 0};
  spare_stack = nullptr;
  if (current_stack().ss_sp != stack || system_call(SYS_sigaltstack, address_of(&none), 0) == 0)
    unmap_stack(static_cast<char*>(stack));
}

// Before glibc 2.34 these functions are in libpthread, which RTLD_NEXT does not reach if only a
// plugin has loaded it.
template <typename Function>
Function* thread_function(std::atomic<Function*>& known, const char* name) {
  if (known != nullptr) return known;
  void* found = dlsym(RTLD_NEXT, name);
  if (found == nullptr) {
    if (void* library = dlopen("libpthread.so.0", RTLD_LAZY)) found = dlsym(library, name);
  }
  return known = reinterpret_cast<Function*>(found);
}

using Routine = void*(void*);
constinit std::atomic<int (*)(void*, const void*, Routine*, void*)> create_thread;
constinit std::atomic<int (*)(unsigned*, void (*)(void*))> create_key;
constinit std::atomic<int (*)(unsigned, void*)> set_key;

constexpr unsigned no_key = ~0U;
constinit std::atomic<unsigned> freeing_key = no_key;  // Its destructor is free_spare().

// If two threads make a key at once, either key will do.
bool make_freeing_key() {
  if (freeing_key != no_key) return true;
  unsigned key = 0;
  if (thread_function(set_key, "pthread_setspecific") == nullptr ||
      thread_function(create_key, "pthread_key_create") == nullptr ||
      create_key.load()(&key, free_spare) != 0)
    return false;
  freeing_key = key;
  return true;
}

// A new thread finds this at the start of its spare stack.
struct Start {
  Routine* routine;
  void* argument;
};

void* start_thread(void* stack) {
  const Start start = *static_cast<Start*>(stack);
  spare_stack = static_cast<char*>(stack);
  set_key.load()(freeing_key, stack);
  use_spare_unless_taken();
  return start.routine(start.argument);
}

}  // namespace

void provide_signal_stacks() {
  // A sanitizer reports an overflow itself, and must see each thread's real argument and creator.
  if (leak_sanitizer != nullptr || thread_sanitizer != nullptr) return;
  is_provided = true;
  spare_stack = map_stack();
  use_spare_unless_taken();
}

KPACK_EXPORT(int, pthread_create,
             (void* thread, const void* attributes, Routine* routine, void* argument)) {
  const auto create = thread_function(create_thread, "pthread_create");
  if (create == nullptr) return EAGAIN;
  char* stack = is_provided && make_freeing_key() ? map_stack() : nullptr;
  if (stack == nullptr) return create(thread, attributes, routine, argument);
  *reinterpret_cast<Start*>(stack) = {routine, argument};
  if (create(thread, attributes, start_thread, stack) == 0) return 0;
  unmap_stack(stack);  // The spare stack may have taken the last of the address space.
  return create(thread, attributes, routine, argument);
}

KPACK_EXPORT(int, sigaltstack, (const stack_t* wanted, stack_t* earlier)) {
  static constinit NextFunction next("sigaltstack");
  const int result = next.call<int>(wanted, earlier);
  if (result != 0) return result;
  if (earlier != nullptr && earlier->ss_sp == spare_stack) *earlier = {nullptr, SS_DISABLE, 0};
  if (wanted != nullptr) use_spare_unless_taken();
  return 0;
}

}  // namespace kpack::loader
