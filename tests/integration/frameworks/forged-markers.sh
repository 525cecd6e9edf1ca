#!/usr/bin/env bash
# What a test prints cannot change a list or a result.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/forges '@main forge-list' 'A.Fails forge fail' 'A.Crashes forge crash' 'A.Passes pass'
gtest tests/silent '@main silence' 'B.One pass' 'B.Two pass' 'B.Exits exit0' 'B.Four fail' 'B.Five pass'
pack tests
exits 0 ./gpu-tests --list
same "$(wc -l <"$out")" 8
exits 1 ./gpu-tests -v
same "$(outcomes)" 'A.Crashes=CRASHED A.Fails=FAILED A.Passes=PASSED B.Exits=EXITED B.Five=PASSED B.Four=FAILED B.One=PASSED B.Two=PASSED'

gtest tests/forges 'A.One pass' 'A.Forges forge-failures' 'A.Last nap nap nap'
pack tests
passes 3 forges -x

# Nor can another GoogleTest program, which a wrapper starts first.
gtest probe 'Probe.Ok pass'
script wrapper "'$PWD/probe'"'; exec "$@"'
exits 1 ./gpu-tests -v silent --wrapper "$PWD/wrapper"
same "$(outcomes)" 'B.Exits=EXITED B.Five=PASSED B.Four=FAILED B.One=PASSED B.Two=PASSED'
