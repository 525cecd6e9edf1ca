#!/usr/bin/env bash
# The timeout applies to each case, and not to the program. A case that finishes after SIGTERM has still timed out.
source "$(dirname "$0")/../../support/lib.sh"

# Each case takes a twentieth of the timeout, so each program takes longer than the timeout.
run_long_programs() {
  local naps status=0
  naps=$(seq $((timeout / 2)) | sed 's/.*/nap/' | xargs)
  gtest tests/long A.{1..30}" $naps"
  gtest tests/silent '@main silence' B.{1..30}" $naps"
  pack tests
  ./gpu-tests -v --timeout "$timeout" -j1 --json report.json >"$out" 2>"$err" || status=$?
  if timed_out_only; then same $status 0; else too_slow; fi
}
with_growing_timeout run_long_programs
ends_with '60 passed, 0 failed, 0 skipped'
same "$(report '[.tests[].attempts[].process] | unique | length')" 2

rm -r tests
gtest tests/wakes 'C.Wakes wake-on-term hang' 'C.Next pass'
gtest tests/silent '@main silence' 'D.One pass' 'D.Hangs hang' 'D.Three pass'
gtest tests/set-up '@global-set-up hang' 'E.One pass'
gtest tests/at-exit '@exit hang' 'F.One pass'
gtest tests/lister '@list hang' 'G.One pass'
script tests/plain_test 'echo waiting; sleep 900'
pack tests
run_hanging_programs() {
  exits 1 ./gpu-tests -v -j8 --timeout "$timeout" -k 'not nothing'
  { timed_out_only C.Wakes D.Hangs set-up at-exit lister plain_test && grep -q F.One "$out" && grep -q waiting "$out"; } || too_slow
}
with_growing_timeout run_hanging_programs
same "$(outcomes)" 'C.Next=PASSED C.Wakes=TIMED OUT D.Hangs=TIMED OUT D.One=PASSED D.Three=PASSED E.One=NOT RUN F.One=PASSED at-exit=TIMED OUT lister=TIMED OUT plain_test=TIMED OUT set-up=TIMED OUT'
prints waiting
passes 1 --timeout 0 wakes::C.Next
