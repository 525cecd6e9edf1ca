#!/usr/bin/env bash
# Where a stack cannot be taken, the verdict stands, and the text says why.
source "$(dirname "$0")/../../support/stacks.sh"

need strace
need_sandbox
threaded tests/hidden_test 'int main(void) { prctl(PR_SET_DUMPABLE, 0); abort(); }'
threaded tests/traced_test 'int main(void) { fputs("ready\n", stderr); pause(); }' -O2
# The parent of vfork sleeps in state D, where ptrace cannot stop it.
threaded tests/stuck_test 'int main(void) { if (!vfork()) write(2, "ready\n", 6), pause(); }'
# The unwinder of the child's crash waits to be asked for names, and gets the signal instead.
threaded tests/worker 'int main(void) { abort(); }'
# shellcheck disable=SC2016 # The test's shell expands them.
script tests/unwinder_test './worker || true; kill -KILL $(pgrep -P $PPID -x kpack-unwinder); exit 5'
# As Docker does on a kernel older than 4.8, this refuses the system call ptrace.
program no_ptrace '#include <linux/filter.h>
  #include <linux/seccomp.h>
  #include <sys/prctl.h>
  #include <sys/syscall.h>
  int main(int count, char** words) {
    struct sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ptrace, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    if (!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) && !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps}))
      execv(words[1], words + 1);
    return 2;
  }'
script tests/crash_test 'exec ./worker'
ulimit -c 0
pack tests

exits 1 sandbox --uid 1000 --gid 1000 ./gpu-tests hidden_test --json report.json
mentions 'killed by SIGABRT (Aborted)'
mentions 'no stack' 'not allow ptrace'

exits 1 ./no_ptrace ./gpu-tests crash_test
mentions ' main at ' worker
hangs ./no_ptrace ./gpu-tests traced_test
mentions 'host does not allow ptrace'

hangs strace -f -o /dev/null ./gpu-tests traced_test
mentions 'strace already traces'

hangs ./gpu-tests stuck_test
same "$(report '.tests[0].outcome, (.warnings | length)')" 'timed_out 0'
mentions 'would not stop' 'state D'
mentions vfork libc.so.6

exits 1 ./gpu-tests unwinder_test --json report.json
same "$(result unwinder_test)" 'failed: the program exited with code 5'
mentions 'no stack' failed

# The first process of a PID namespace survives its own SIGABRT, and must not then wait for a stack.
program first/aborts 'int main(void) { abort(); }'
script first/a_test 'unshare -rpf ./aborts || exit 0; exit 1'
pack first
passes 1 a_test --timeout 15
