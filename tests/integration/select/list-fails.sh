#!/usr/bin/env bash
# A program that cannot list its cases is reported as a failure.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/broken '@list exit23' 'A.B pass'
gtest tests/fine 'A.B pass'
pack tests
exits 1 ./gpu-tests --list
same "$(cat "$out")" fine::A.B
prints 'cannot list broken'
exits 1 ./gpu-tests -k A.B
mentions 'code 23' 'to list'
ends_with '1 passed, 1 failed, 0 skipped'
passes 1 fine
passes 2
