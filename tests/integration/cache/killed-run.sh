#!/usr/bin/env bash
# Killing a run with SIGKILL kills its test too, and the next run removes the files that it left.
source "$(dirname "$0")/../../support/lib.sh"

gtest tests/suite 'A.Hangs announce hang' 'A.Passes pass'
pack tests
ANNOUNCE=$PWD/pid ./gpu-tests >log &
wait_until test -s pid
kill -KILL $!
exits 137 wait $!
wait_until is_gone "$(cat pid)"
[[ $(ls "$KPACK_CACHE_DIR/v1/runs") ]] || fail 'there was nothing to sweep'
passes 1 -k Passes
silent ls -A "$KPACK_CACHE_DIR/v1/runs"
