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
program hold '#include <errno.h>
#include <sys/ptrace.h>
int main(void) {
  int pid = 0;
  for (FILE* file; pid == 0; usleep(10000)) {
    if ((file = fopen("pid", "r"))) fscanf(file, "%d", &pid), fclose(file);
  }
  if (ptrace(PTRACE_SEIZE, pid, 0, PTRACE_O_TRACEEXIT) != 0) return errno == EPERM ? 77 : 1;
  fclose(fopen("held", "w"));
  sleep(300);
}'
pack tests

# The timeout must strike after the tracer has attached.
time_out() {
  local status=0
  rm -f pid held
  ./hold >/dev/null 2>&1 &
  exits 1 ./gpu-tests -v --timeout "$timeout" --json report.json
  kill $! 2>/dev/null || true
  wait $! || status=$?
  ((status != 77)) || skip 'ptrace is not allowed here'
  { [[ -e held ]] && timed_out_only a_test; } || too_slow
}
with_growing_timeout time_out
same "$(outcomes)" 'a_test=TIMED OUT b_test=PASSED'
mentions "process $(cat pid) " a_test 'not die'
same "$(report '.warnings | length')" 1
