#!/usr/bin/env bash
# A left-out folder stays a placeholder, in a new tree and in a spare one, although other files are packed into it.
source "$(dirname "$0")/../../support/lib.sh"

mkdir -p tests/CMakeFiles extra
echo bad >tests/CMakeFiles/other
touch extra/file
script tests/a_test 'if grep -qs bad CMakeFiles/other; then exit 1; fi'
pack tests --data extra:CMakeFiles/extra
for _ in 1 2; do
  exits 1 ./gpu-tests
  prints 'opened CMakeFiles/other, which was left out'
done
