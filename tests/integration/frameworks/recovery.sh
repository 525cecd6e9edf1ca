#!/usr/bin/env bash
# With each framework, a crash, an exit or a hang fails only that case, and the rest run in a new process.
source "$(dirname "$0")/../../support/lib.sh"

run_all() {
  exits 1 ./gpu-tests -v --timeout "$timeout"
  timed_out_only A.Hangs || too_slow
}

for framework in gtest old-gtest catch2-v2 catch2-v3 doctest; do
  echo "$framework"
  scripted $framework tests/suite '@main forge-list' 'A.First pass' 'A.Crashes crash' 'A.Exits exit0' \
    'A.Hangs hang' 'A.Forges forge fail' 'A.Last pass'
  pack tests
  same "$(inspect '.suites[].framework')" "${framework#old-}"
  exits 0 ./gpu-tests --list
  same "$(sed 's/suite::A.//' "$out" | xargs)" 'First Crashes Exits Hangs Forges Last'
  with_growing_timeout run_all
  same "$(outcomes)" 'A.Crashes=CRASHED A.Exits=EXITED A.First=PASSED A.Forges=FAILED A.Hangs=TIMED OUT A.Last=PASSED'
done
