#!/usr/bin/env bash
# A test sees its signals as it does in place, and a crash ends a process as it does in place.
source "$(dirname "$0")/../../support/stacks.sh"

check='#include <assert.h>
  int status_of(pid_t child) { int status; assert(waitpid(child, &status, WUNTRACED) == child); return status; }
  void handler(int signal) {}'
# shellcheck disable=SC2016 # The shell that system starts expands it.
threaded tests/defaults_test "$check"'
  void* has_no_stack(void* none) { stack_t stack; assert(!sigaltstack(0, &stack) && stack.ss_flags == SS_DISABLE); return &stack; }
  int main(void) {
    struct sigaction action;
    for (int round = 0; round < 2; ++round) {
      assert(!sigaction(SIGSEGV, 0, &action) && action.sa_handler == SIG_DFL && !(action.sa_flags & SA_SIGINFO));
      assert(signal(SIGSEGV, handler) == SIG_DFL && signal(SIGSEGV, SIG_DFL) == handler);
      assert(sysv_signal(SIGBUS, SIG_DFL) == SIG_DFL);
    }
    pthread_t thread;
    has_no_stack(0);
    assert(!pthread_create(&thread, 0, has_no_stack, 0) && !pthread_join(thread, 0));
    assert(!system("grep -q \"^TracerPid:.0\" /proc/$PPID/status"));
  }' -w
threaded tests/ignored_test "$check"'
  int main(int count, char** words) {
    if (count > 1) return raise(SIGBUS), signal(SIGBUS, SIG_DFL) != SIG_IGN;
    signal(SIGBUS, SIG_IGN);
    execl(words[0], words[0], "child", NULL);
    return 1;
  }'
threaded tests/children_test "$check"'
  int main(void) {
    pid_t child = fork();
    if (!child) return *(int*)8;
    assert(WTERMSIG(status_of(child)) == SIGSEGV);
    if (!(child = vfork())) kill(getpid(), SIGFPE), _exit(0);
    assert(WTERMSIG(status_of(child)) == SIGFPE);
  }'
# The spare stack of a thread goes when the thread does.
threaded tests/threads_test "$check"'
  void* leave(void* early) { if (early) pthread_exit(0); return 0; }
  long pages_after_threads(void) {
    pthread_t thread;
    long pages;
    for (long i = 0; i < 200; ++i) pthread_create(&thread, 0, leave, (void*)(i % 2)), pthread_join(thread, 0);
    FILE* file = fopen("/proc/self/statm", "r");
    assert(fscanf(file, "%ld", &pages) == 1 && !fclose(file));
    return pages;
  }
  int main(void) { const long before = pages_after_threads(); assert(pages_after_threads() == before); }' -lgcc_s
ulimit -c 0
for test in tests/*; do exits 0 "$PWD/$test"; done
pack tests
passes 4 --json report.json
has_no_stacks children_test

# --exec has no runner, and so installs no handler.
script tests/caught_test 'exec sed -n "s/^SigCgt:.//p" /proc/self/status'
pack tests
exits 0 ./gpu-tests --exec caught_test
same "$(cat "$out")" "$(tests/caught_test)"
