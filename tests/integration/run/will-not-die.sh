#!/usr/bin/env bash
# A child that outlasts SIGKILL is reported, and the run goes on.
source "$(dirname "$0")/../../support/lib.sh"

# The stand-in for a hung driver is a tracer, which holds the test on its way out.
program tests/a_test "#include <sys/prctl.h>
int main(void) {
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  FILE* file = fopen(\"$PWD/pid\", \"w\");
  fprintf(file, \"%d\", getpid());
  fclose(file);
  pause();
}"
script tests/b_test true
program hold '#include <sys/ptrace.h>
int main(int argc, char** argv) {
  if (ptrace(PTRACE_SEIZE, atoi(argv[1]), 0, PTRACE_O_TRACEEXIT) != 0) return 1;
  sleep(300);
}'
pack tests
./gpu-tests -v --timeout 3 --json report.json >log 2>&1 &
runner=$!
wait_until test -s pid
./hold "$(cat pid)" >/dev/null 2>&1 &
exits 1 wait $runner
kill $! 2>/dev/null || skip 'ptrace is not allowed here'
cp log "$out"
same "$(outcomes)" 'a_test=TIMED OUT b_test=PASSED'
prints "process $(cat pid) (a_test) of a_test would not die"
same "$(report '.warnings | length')" 1
