#!/usr/bin/env bash
# A child that a case forks may crash, though the framework's handler then writes to the report.
source "$(dirname "$0")/../../support/lib.sh"

for framework in gtest catch2-v2 catch2-v3 doctest; do
  echo "$framework"
  scripted $framework tests/suite 'A.Forks crash-a-child' 'A.Fails fail' 'A.Passes pass'
  pack tests
  exits 1 ./gpu-tests -v
  same "$(outcomes)" 'A.Fails=FAILED A.Forks=PASSED A.Passes=PASSED'
done
