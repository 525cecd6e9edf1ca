#!/usr/bin/env bash
# Cases whose names a framework's filter cannot express, or cannot tell apart, do not affect other cases.
source "$(dirname "$0")/../../support/lib.sh"

for framework in catch2-v2 catch2-v3 doctest; do
  echo "$framework"
  scripted $framework tests/suite 'GEMM crash' 'gemm pass' 'x pass' 'y pass'
  pack tests
  exits 1 ./gpu-tests -v
  if [[ $framework == catch2-v2 ]]; then # No flag of this version can run gemm without GEMM.
    same "$(outcomes)" 'GEMM=CRASHED gemm=NOT RUN suite=CRASHED x=PASSED y=PASSED'
    mentions 'cannot tell' GEMM
  else
    same "$(outcomes)" 'GEMM=CRASHED gemm=PASSED x=PASSED y=PASSED'
    passes 1 suite::gemm
  fi

  scripted $framework tests/suite 'a_b crash' 'a,b pass' 'a* pass'
  pack tests
  passes 1 suite::a,b
  [[ $framework == doctest ]] || passes 1 'suite::a*'

  scripted $framework tests/suite $'caf\xe9 pass' $'e\x1bx pass' 'by_1 pass' 'by_1.5 pass'
  pack tests
  passes 4 -j2
  passes 1 suite::by_1
done

gtest tests/suite 'A.x_y crash' 'A.x-y pass' 'A.z pass'
pack tests
exits 1 ./gpu-tests -v
same "$(outcomes)" 'A.x-y=PASSED A.x_y=CRASHED A.z=PASSED'
passes 1 suite::A.x-y
