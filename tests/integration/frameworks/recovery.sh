#!/usr/bin/env bash
# With each framework, a bad end costs one case, and the rest run in a fresh process.
source "$(dirname "$0")/../../support/lib.sh"

for framework in gtest old-gtest catch2-v2 catch2-v3 doctest; do
  echo "$framework"
  scripted $framework tests/suite '@main forge-list' 'A.First pass' 'A.Crashes crash' 'A.Exits exit0' \
    'A.Hangs hang' 'A.Forges forge fail' 'A.Last pass'
  pack tests
  same "$(inspect '.suites[].framework')" "${framework#old-}"
  exits 0 ./gpu-tests --list
  same "$(sed 's/suite::A.//' "$out" | xargs)" 'First Crashes Exits Hangs Forges Last'
  exits 1 ./gpu-tests -v --timeout 2
  same "$(outcomes)" 'A.Crashes=CRASHED A.Exits=EXITED A.First=PASSED A.Forges=FAILED A.Hangs=TIMED OUT A.Last=PASSED'
done
