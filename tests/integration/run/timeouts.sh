#!/usr/bin/env bash
# The timeout is for each case. A case that wakes when it is told to end has still timed out.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/long A.{1..30}\ nap
gtest tests/silent '@main silence' B.{1..30}\ nap
pack tests
passes 60 --timeout 2 -j1
prints 'silent does not name its cases as it goes'
lacks 'long does not'

rm -r tests
gtest tests/wakes 'C.Wakes wake-on-term hang' 'C.Next pass'
gtest tests/silent '@main silence' 'D.One pass' 'D.Hangs hang' 'D.Three pass'
gtest tests/set-up '@global-set-up hang' 'E.One pass'
gtest tests/at-exit '@exit hang' 'F.One pass'
gtest tests/lister '@list hang' 'G.One pass'
script tests/plain_test 'echo waiting; sleep 900'
pack tests
exits 1 ./gpu-tests -v -j8 --timeout 2 -k 'not nothing'
same "$(outcomes)" 'C.Next=PASSED C.Wakes=TIMED OUT D.Hangs=TIMED OUT D.One=PASSED D.Three=PASSED E.One=TIMED OUT F.One=PASSED at-exit=TIMED OUT lister=TIMED OUT plain_test=TIMED OUT'
prints waiting
passes 1 --timeout 0 wakes::C.Next
