#!/usr/bin/env bash
# Cases whose names a framework's filter cannot express, or cannot tell apart, do not affect other cases.
source "$(dirname "$0")/../../support/lib.sh"

for framework in catch2-v2 catch2-v3 doctest; do
  echo "$framework"
  scripted $framework tests/suite 'GEMM crash' 'gemm pass' 'x pass' 'y pass'
  pack tests
  exits 1 ./gpu-tests -v
  [[ $framework == doctest ]] && like=PASSED || like=CRASHED
  same "$(outcomes)" "GEMM=CRASHED gemm=$like x=PASSED y=PASSED"
  [[ $like == PASSED ]] || mentions 'cannot tell' GEMM

  scripted $framework tests/suite $'caf\xe9 pass' $'e\x1bx pass' 'by_1 pass' 'by_1.5 pass'
  pack tests
  passes 4 -j2
  passes 1 suite::by_1
done

gtest tests/suite 'A.x_y crash' 'A.x-y pass' 'A.z pass'
pack tests
exits 1 ./gpu-tests -v
same "$(outcomes)" 'A.x-y=CRASHED A.x_y=CRASHED A.z=PASSED'
