#!/usr/bin/env bash
# Each way of crashing keeps its signal, and shows the function at fault and none of kpack's.
source "$(dirname "$0")/../../support/stacks.sh"

descend='int descend(int depth) { volatile char room[200]; return descend(depth + 1) + room[0]; }'
threaded tests/abort_test 'void culprit(void) { abort(); } int main(void) { culprit(); }'
threaded tests/trap_test 'void culprit(void) { __builtin_trap(); } int main(void) { culprit(); }'
threaded tests/null_call_test 'void (*volatile hook)(void); int culprit(void) { hook(); return 1; } int main(void) { return !culprit(); }' \
  -O1 -fno-inline
threaded tests/overflow_test "$descend int main(void) { descend(0); }"
threaded tests/thread_overflow_test "$descend void* run(void* none) { descend(0); }
  int main(void) { pthread_t thread; pthread_create(&thread, 0, run, 0); pthread_join(thread, 0); }"
threaded tests/bad_path_test '#include <fcntl.h>
  void culprit(void) { fopen((char*)8, "r"), puts((char*)8); } int main(void) { culprit(); }' -w
threaded tests/in_handler_test 'void culprit(int signal) { abort(); }
  void interrupted(void) { raise(SIGUSR1); } int main(void) { signal(SIGUSR1, culprit); interrupted(); }'
threaded tests/leaderless_test 'void* culprit(void* first) { pthread_join((pthread_t)first, 0); abort(); }
  int main(void) { pthread_t thread; pthread_create(&thread, 0, culprit, (void*)pthread_self()); pthread_exit(0); }'
threaded tests/blocked_test 'int main(void) { sigset_t all; sigfillset(&all); sigprocmask(SIG_BLOCK, &all, 0); return *(int*)8; }'
g++ -g -x c++ -o tests/throw_test - <<<'void culprit(int) { throw 1; } int main() { culprit(1); }'
pack tests
exits 1 ./gpu-tests --json report.json
lacks redirect.so

# shows ID SIGNAL FUNCTION
shows() {
  [[ $(result "$1") == *"killed by $2"* ]] || fail "$1 did not die of $2: $(result "$1")"
  stacks_of "$1"
  mentions Process "$2"
  mentions " $3 at " "in $1"
}
shows abort_test SIGABRT culprit
shows trap_test "$([[ $(uname -m) == x86_64 ]] && echo SIGILL || echo SIGTRAP)" culprit
shows bad_path_test SIGSEGV culprit
shows leaderless_test SIGABRT culprit
shows throw_test SIGABRT 'culprit(int)'
shows in_handler_test SIGABRT culprit
prints ' interrupted at '
shows null_call_test SIGSEGV culprit
prints '#0 ?? at address 0x0'
for test in overflow_test thread_overflow_test; do
  shows "$test" SIGSEGV descend
  mentions 'same call' 'more times'
done
stacks_of blocked_test
mentions 'no stack' SIGSEGV blocked
